"""A word is found in its other inflections, in a folder of many languages."""

import unicodedata
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st
from support.files import folder_of

from copydesk.search.library import Library
from copydesk.search.terms import rank

# By language: a text, and queries that have none of its words as they are written.
CASES = {
    "ar": ("وقعت الشركات عقدا مع الموظفين والمدرسة في أمريكا.", ["شركة", "موظف", "بالمدرسة", "امريكا"]),
    "da": ("Det er ikke nogen af bøgerne, som jeg har læst hos lærerne.", ["læreren"]),
    "de": ("Die Verträge mit den Häusern sind nicht gekündigt.", ["Haus", "Vertrages"]),
    "el": ("Οι συμβάσεις έληξαν.", ["σύμβαση", "ΣΥΜΒΑΣΗ"]),
    "en": ("The baristas resigned over the split shifts.", ["resigning"]),
    "es": ("Los trabajadores firmaron con las empresas y sus socios.", ["firmar", "trabajador"]),
    "fi": ("Hän ei ole ollut kaupungissa, mutta se on suuri.", ["kaupungin"]),
    "fr": ("Nous avons vendu les chevaux dans une ferme.", ["cheval"]),
    "hu": ("A városokban nem volt egy virág sem.", ["város"]),
    "it": ("Gli operai della fabbrica non hanno lavorato.", ["lavorare"]),
    "nl": ("Het zijn niet de mogelijkheden van een bedrijf.", ["mogelijkheid"]),
    "pt": ("Não foram pagas as dívidas dos fornecedores.", ["fornecedor"]),
    "ro": ("Prețurile au crescut în orașele din țară.", ["orașului"]),
    "ru": ("Новый договор подписан с партнёрами.", ["новая", "договоров", "партнеры"]),
    "sv": ("Det är inte flickorna som har hästarna och vagnen.", ["häst"]),
    "ta": ("புத்தகங்கள் வந்தன.", ["புத்தகம்"]),
    "tr": ("IŞIKLARI ve kitapları İzmir'deki evlerde bıraktı.", ["ışık", "kitabı", "evin", "izmirli", "bırakmak"]),
    "vi": ("Doanh thu tại Đà Nẵng giảm vì lũ lụt.", ["lu lut"]),
}


def found(library, query):
    return [Path(passage.file).stem for passage in library.search(query)]


def test_a_word_is_found_in_another_inflection():
    library = Library(folder_of(Path("docs"), {f"{name}.txt": text for name, (text, _) in CASES.items()}))
    wanted = {query: [name] for name, (_, queries) in CASES.items() for query in queries}
    assert {query: found(library, query) for query in wanted} == wanted
    assert library.count("Haus kitabı") == 2


def test_lines_are_ranked_by_stems_however_their_accents_are_encoded():
    texts = [unicodedata.normalize("NFD", text) for text, _ in CASES.values()]
    for at, (_, queries) in enumerate(CASES.values()):
        for query in queries:
            assert rank(query, texts)[at] > 0, query


def test_a_word_is_found_as_written_whatever_language_its_text_seems_to_be_in():
    texts = ["Die Kunden und die Preise: invoices", "Sözleşmelerimizden bir örnek", "Häuser"]
    for at, query in enumerate(["invoice", "sozlesmelerimizden", "hauser"]):
        assert rank(query, texts)[at] > 0


def test_english_is_not_stemmed_as_another_language():
    assert rank("corner", ["Corn is sold in bags.", "Die Kunden sind nicht da."]) == [0, 0]


def test_a_common_word_is_not_telling_because_its_language_is_rare():
    files = {f"{number}.txt": "It is in stock." for number in range(20)}
    files["de.txt"] = "Sie ist in Bonn, in Ulm und in Kiel."
    files["rent.txt"] = "Rent rose at each of our branches last year."
    assert found(Library(folder_of(Path("docs"), files)), "in rent")[0] == "rent"


ALPHABETS = ["абийёяь", "اأولبفكةتيهن", "αεησςωάιμτ", "கமளஙபுத்ிை", "aeıIİğşlrnmdkuü", "aeäößnsrtéã"]


@settings(derandomize=True, deadline=None, database=None)
@given(st.sampled_from(ALPHABETS).flatmap(lambda letters: st.text(letters, min_size=1, max_size=12)))
def test_any_word_finds_itself_beside_any_language(word):
    assert all(rank(word, [f"{text} {word}" for text, _ in CASES.values()]))
