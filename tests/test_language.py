import unicodedata

import pytest

from copydesk.language import language_code, language_name, language_of


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("What happened in Đà Nẵng?", "en"),
        ("Why did Nguyễn Thị Hương leave Buôn Ma Thuột?", "en"),
        ("Sales of cà phê sữa đá in the north", "en"),
        ("What can we do?", "en"),
        ("WHY DID SALES FALL?", "en"),
        ("Doanh thu quý 4?", "vi"),
        (unicodedata.normalize("NFD", "Chuyện gì đã xảy ra?"), "vi"),
        ("Tai sao doanh thu giam?", "vi"),
        ("loi nhuan quy 4 the nao", "vi"),
        ("Chi phí marketing tăng không?", "vi"),
        ("DECnet là gì", "vi"),
        ("Pourquoi les ventes ont-elles baissé ?", ""),
        ("Was ist in Berlin passiert?", ""),
        ("¿Qué pasó con las ventas en el cuarto trimestre?", ""),
        ("Cosa è successo in Italia?", ""),
        ("O que aconteceu com as vendas?", ""),
        ("売上はなぜ減ったのか", ""),
        ("Q4 2025", ""),
        ("", ""),
    ],
)
def test_short_questions(text, code):
    assert language_of(text) == code


@pytest.mark.parametrize("given", ["vi", "VI", "vi-VN", "Vietnamese", " tiếng Việt ", "tieng viet"])
def test_a_language_goes_by_several_names(given):
    assert language_code(given) == "vi"
    assert language_name(language_code(given)) == "Vietnamese"


def test_an_unlisted_language_still_reaches_the_prompt():
    assert language_name(language_code("Swahili")) == "Swahili"
