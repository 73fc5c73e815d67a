"""Where sentences end."""

import pytest

from copydesk.documents.sentences import spans


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Lan paid $4.50 at Acme Inc. on Jan. 5.", "She left!", "Why?", "iPhones sold."],
        ["J. K. Rowling sold approx. 40 books in the U.S.", "The rest came later."],
        ["Doanh thu tại TP. Hồ Chí Minh là 1.500,5 tỷ.", "Đà Nẵng giảm."],
        ['He said "Stop."', "Sales rose in 2026.", "12 shops opened."],
        ["A line that was\nwrapped goes on.", "So does\nThis one."],
        ["It has 412 shops.³", "Two closed.¹,²", "None opened."],
        ["Điều 5. Bên A trả tiền.", "Bên B giao hàng."],
        ["10.2.1. The buyer pays.", "See Article 5.", "It binds both."],
        ["b. The seller delivers."],
        ["收入增长了。", "利润下降了！"],
        ["राजस्व बढ़ा।", "लाभ घटा।"],
    ],
)
def test_sentences(sentences):
    text = " ".join(sentences)
    assert [text[start:end] for start, end in spans(text)] == sentences
