"""Vietnamese in a font from before Unicode reads as the font shows it."""

import pytest

from copydesk.documents.legacy_fonts import convert, guess_font

UNICODE = "Người lao động được nghỉ phép mười hai ngày mỗi năm, kể từ tháng đầu tiên."
TCVN3 = "Ng\xadêi lao ®éng ®\xadîc nghØ phÐp m\xadêi hai ngµy mçi n¨m, kÓ tõ th¸ng ®Çu tiªn."
VNI = "Ngöôøi lao ñoäng ñöôïc nghæ pheùp möôøi hai ngaøy moãi naêm, keå töø thaùng ñaàu tieân."


@pytest.mark.parametrize(
    ("text", "font", "expected"),
    [
        (TCVN3, ".VnTime", UNICODE),
        (TCVN3, ".VnArial Narrow", UNICODE),
        (TCVN3.replace("\xad", "−"), "ABCDEF+VnTime,Bold", UNICODE),
        ("gi¶m −5%", ".VnTime", "giảm −5%"),
        (TCVN3, ".VnTimeH", UNICODE.upper()),
        (TCVN3, "ABCDEF+.VnArialH-Bold", UNICODE.upper()),
        (VNI, "VNI-Times", UNICODE),
        (VNI.upper(), "VNI-Helve", UNICODE.upper()),
        (UNICODE, ".VnTime", UNICODE),
        ("Café à côté", "Times New Roman", "Café à côté"),
    ],
)
def test_text_is_converted_by_its_font(text, font, expected):
    assert convert(text, font) == expected


@pytest.mark.parametrize(
    ("text", "font"),
    [
        (TCVN3, ".VnTime"),
        (VNI, "VNI-Times"),
        (UNICODE, ""),
        ("Tôi có bán cá và bánh mì, giá khá cao.", ""),
        ("Le café où nous étions est fermé, déjà, près du théâtre.", ""),
        ("Não há pão, só chá, já lá vão três.", ""),
        ("Må vi gå på tå nå, så får vi se.", ""),
    ],
)
def test_the_font_is_guessed_only_where_it_spells_vietnamese(text, font):
    assert guess_font(text) == font
