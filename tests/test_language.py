import unicodedata

import pytest

from copydesk.language import detect_language, language_code, language_name, language_of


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


@pytest.mark.parametrize(
    "folder", [[], ["Doanh thu của công ty tăng mạnh trong quý vừa qua."], ["Sales rose last year."]]
)
@pytest.mark.parametrize(
    ("question", "code"),
    [
        ("Chi phí marketing quý 4", "vi"),
        ("Ai là CEO?", "vi"),
        ("Ai la CEO?", "vi"),
        ("chi phi marketing quy 4", "vi"),
        ("loi nhuan quy 4 the nao", "vi"),
        ("Q4 revenue", "en"),
        ("Staff turnover", "en"),
        ("What can we do?", "en"),
        ("Why did Nguyễn Thị Hương leave the company last year?", "en"),
        ("Who is Nguyễn Văn An?", "en"),
        ("Revenue of Phở Hà Nội", "en"),
        ("Doanh thu Best Buy", "vi"),
        ("Qui est le PDG ?", "fr"),
        ("Pourquoi les ventes ont-elles baissé ?", "fr"),
        ("Was ist in Berlin passiert?", "de"),
        ("売上はなぜ減ったのか", "ja"),
        ("2025?", "en"),
    ],
)
def test_a_question_is_told_by_the_detector(question, code, folder):
    assert detect_language(question, folder) == code


def test_the_folder_decides_what_a_question_leaves_open():
    french = ["Le chiffre d'affaires de la société a augmenté au quatrième trimestre."]
    assert (detect_language("Coûts marketing"), detect_language("Coûts marketing", french)) == ("en", "fr")


@pytest.mark.parametrize("given", ["vi", "VI", "vi-VN", "Vietnamese", " tiếng Việt ", "tieng viet"])
def test_a_language_goes_by_several_names(given):
    assert language_code(given) == "vi"
    assert language_name(language_code(given)) == "Vietnamese"


def test_an_unlisted_language_still_reaches_the_prompt():
    assert language_code("Swahili") == "sw" and language_code("tiếng Pháp") == "fr"
    assert language_name(language_code("Traditional Chinese")) == "Traditional Chinese"
