"""What a question asks for, as far as its words tell: its parts, their keywords, and the kind of answer."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import pairwise

from copydesk.factcheck.numerals import figures_in
from copydesk.language import language_of, without_accents
from copydesk.search.terms import terms

# Words that shape a question without naming its subject.
_FILLER = """
a about according after all also an and any anything are as at be been before between both but by can could did do
does doing during each for from had has have he her his how i if in into is it its many me most much my not of on
one or other our over s she should so some than that the their them there these they this those to up us was we were
what when where which while who whom whose why will with would you your brief business company call called compare
describe document documents example explain files findings get give go got going happen happened important key kind
know known list main name overview perform performance please points recommend said say says situation summarise
summarize summary tell things together type use used well went work works write
"""
_FILLER_VI = """
ai à ạ bao_nhiêu bao_lâu bao_giờ bị bởi các cái cho chúng_ta chúng_tôi chúng chuyện chưa có của cần đã đang đâu đây để
điều đó được gì hay hãy khi không là làm lại mà mấy một nào này nên như những ông ở phải ra rằng sao sẽ tại thế_nào
thì trong từ và vào về vì với xảy diễn_ra tóm_tắt tài_liệu nội_dung_chính tình_hình cho_biết
so_sánh giải_thích mô_tả
kinh_doanh tên_gọi gọi
"""
_SAME = [
    "fall fell fallen drop decline decrease",
    "rise rose risen raise increase grow grew grown growth",
    "shop store",
    "staff employee",
    "begin began begun",
    "start founded establish",
    "die died death",
    "win won",
    "lose lost loss",
    "buy bought purchase acquire acquisition",
    "sell sold",
]
_ONE_FOR_ALL = {terms(word)[0]: terms(group)[0] for group in _SAME for word in group.split()}
CHANGES = {"fall", "rise", "lose"}
STEM = 7  # letters, which makes "complain" and "complaint" one
ACCENTED = "~"
_MARKED = re.compile("[à-ưạ-ỹ]")
_PART_ENDS = re.compile(
    r"[?;]\s*|(?:,? (?:and|but)|,) (?=(?:wh(?:at|y|en|ere|o|ich)|how)\b)|, v[àa] "
    r"| v[àa] (?=n[êe]n |c[ầa]n |ch[úu]ng t|t[ạa]i sao|v[ìi] sao)",
    re.I,
)
# How a question asks for a kind of answer (without accents), and the words that mark such an answer.
_KINDS = {
    "advice": (
        r"\b(?:should|recommend\w*|next steps?|to do|nen lam|nen \w+ gi|can lam|de xuat|khuyen nghi)\b",
        "should|must|recommends?|recommended|recommendations?|proposes?|proposed|proposal|plan|plans|next steps"
        "|nên|cần|đề xuất|đề nghị|khuyến nghị|kế hoạch",
    ),
    "cause": (
        r"\b(?:why|caus\w+|reasons?|tai sao|vi sao|nguyen nhan|ly do)\b",
        "because|why|causes?|caused|reasons?|due to|led to|as a result|vì|bởi|khiến|lý do|nguyên nhân|do(?= \\w*[à-ỹ])",
    ),
    "definition": (
        r"^(?:what|who) (?:is|are|was|were)(?: \S+){1,3}$|^(?:\S+ ){1,4}la (?:gi|ai)$",
        "(?:is|are|was|were) an?|refers to|is defined|là một",
    ),
    "time": (r"\b(?:when|(?:what|which) (?:year|date)|khi nao|nam nao|bao gio)\b", r"(?:1\d|20)\d\d"),
    "amount": (r"\b(?:how (?:many|much|long|old)|percent\w*|bao nhieu|bao lau)\b", r"\d+"),
}


@dataclass(frozen=True)
class Part:
    text: str
    keywords: list[str]  # as `vocabulary` gives them; none in "Summarise the documents"
    names: list[str]
    kind: str
    query: str
    is_vietnamese: bool

    @property
    def refers_back(self) -> bool:
        return bool(
            re.search(
                r"(?i)\b(?:its?|they|their|them|he|his|she|her|that|this|nó|họ|chúng(?! t)|ông|bà|đó|này)\b", self.text
            )
        )

    @property
    def is_a_list(self) -> bool:
        return bool(re.search(r"(?i)\b(?:and|or|vs|versus|compare|và|so với)\b", self.text))

    def is_answered_like(self, text: str) -> bool:
        return bool(self.kind and re.search(rf"\b(?:{_KINDS[self.kind][1]})\b", text, re.I))


def parts_of(question: str) -> list[Part]:
    question = unicodedata.normalize("NFC", question)
    is_vietnamese = language_of(question) == "vi"
    question = re.sub(r"(?i)^((?:compare|so s[áa]nh) .+?) (?:and|with|v[àa]|v[ớo]i) ", r"\1; ", question)
    return [_part(text, is_vietnamese) for text in map(str.strip, _PART_ENDS.split(question)) if terms(text)][:6]


def vocabulary(text: str) -> list[str]:
    """Search terms, in which "fell" is "drop", and "Q4" is "fourth quarter" and "quý IV"."""
    for figure in reversed(figures_in(text) if re.search(r"(?i)q\d|\dq|quarter|qu[ýíy]\b", text) else []):
        if figure.readings and figure.readings[0].kind == "quarter":
            text = f"{text[: figure.start]} q{figure.readings[0].mantissa} {text[figure.end :]}"
    words = [_ONE_FOR_ALL.get(term, term[:STEM] if term.isalpha() else term) for term in terms(text) if "_" not in term]
    # Without accents, unrelated Vietnamese words fall together. Sorting makes "hòa" and "hoà" one.
    accented = [unicodedata.normalize("NFD", word) for word in re.findall(r"\w+", text.lower()) if _MARKED.search(word)]
    spellings = [ACCENTED + "".join(sorted(word, key=unicodedata.combining)) for word in accented]
    return words + ["_".join(pair) for pair in pairwise(words)] + spellings


def keywords(text: str, is_vietnamese: bool = False) -> list[str]:
    return list(dict.fromkeys(term for phrase in _phrases(text, is_vietnamese) for term in vocabulary(phrase)))


def _phrases(text: str, is_vietnamese: bool) -> list[str]:
    words = sorted((_FILLER_VI if is_vietnamese else _FILLER).split(), key=len, reverse=True)
    filler = "|".join(words).replace("_", " ")
    filler = without_accents(filler) if is_vietnamese and text.isascii() else filler
    return re.split(rf"\b(?:{filler})\b|[,:()]", text, flags=re.I)


def _part(text: str, is_vietnamese: bool) -> Part:
    kind = next((kind for kind, (asks, _) in _KINDS.items() if re.search(asks, without_accents(text))), "")
    found = keywords(text, is_vietnamese)
    also = [group for group in _SAME if terms(group)[0] in found]
    for number, name in enumerate(["first", "second", "third", "fourth"], 1):
        also += [f"Q{number} {name} quarter quý {number}"] if f"q{number}" in found else []
    also += ["should recommend propose plan", "đề xuất kế hoạch"] if kind == "advice" else []
    capitalised = [] if text.isupper() or text.istitle() else [word for word in text.split()[1:] if word[0].isupper()]
    return Part(
        text,
        found,
        vocabulary(" ".join(capitalised)),
        kind,
        " ".join(" ".join([*_phrases(text, is_vietnamese), *also]).split()),
        is_vietnamese,
    )
