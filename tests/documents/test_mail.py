"""A mail's lines say who wrote them and when, and its attachments are read as files are."""

from email.message import EmailMessage

import pytest
from compressed_rtf import compress
from support.lines import contexts, left_out, lines, quotes, texts, unread
from support.office import agreement
from support.outlook import compound_file, properties

HEADER = ("Giá hạt", "From: Trần Lan <lan@example.com>", "To: minh@example.com", "2 March 2026")


def mail(text="The price rises 6%.", html=None, subject="Giá hạt"):
    message = EmailMessage()
    message["From"], message["To"] = "Trần Lan <lan@example.com>", "minh@example.com"
    message["Subject"], message["Date"] = subject, "Mon, 2 Mar 2026 01:00:00 +0700"
    message.set_content(text)
    if html:
        message.add_alternative(html, subtype="html")
    return message


def attach(message, name, content):
    message.add_attachment(content, maintype="application", subtype="octet-stream", filename=name)


def test_every_line_has_the_header_and_the_form_that_is_shown_is_read():
    html = (
        "<p>It rises <s>9%</s> 6%.<table><tr><th>Bean<th>Old<th>New<tr><td>Red<td>4<td>5<tr><td>Tan<td>6<td>7</table>"
    )
    found = contexts("a.eml", bytes(mail("It rises 9% 6%.", html)))
    assert found["It rises 6%."] == HEADER
    assert set(HEADER) <= set(found["Bean: Tan; Old: 6; New: 7"])
    assert left_out("a.eml") == {"struck-out text"}


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("No.\n\nOn Sun, 1 Mar 2026 at 09:00, Minh <minh@example.com>\nwrote:\n\n> It is free.\n", None),
        ("No.\n\nVào 09:00, 1 thg 3, 2026 Minh đã viết:\n> It is free.\n", None),
        ("Minh wrote:\n> It is free.\n\nNo.\n", None),
        ("No.\n\n-----Original Message-----\nFrom: Minh\nSent: Sunday\nTo: Lan\nSubject: Beans\n\nIt is free.\n", None),
        ("", "No.<div>On 1 Mar 2026, at 09:00, Minh wrote:<br></div><blockquote>It is free.</blockquote>"),
        ("", "No.<blockquote><div>On 1 Mar 2026, at 09:00, Minh wrote:</div><div>It is free.</div></blockquote>"),
        ("", "<p>No.<hr><p><b>Từ:</b> Minh<br><b>Đã gửi:</b> Chủ nhật<br><b>Chủ đề:</b> Hạt<p>It is free."),
        ("", "<p>No.<table><tr><th>Subject:<td>Beans<tr><th>Date:<td>Sunday<tr><th>From:<td>Minh</table>It is free."),
    ],
)
def test_an_earlier_message_has_its_own_author(text, html):
    found = contexts("a.eml", bytes(mail(text, html)))
    assert set(found) == {"No.", "It is free."}
    assert set(HEADER) <= set(found["No."])
    assert any("Minh" in entry for entry in found["It is free."])
    assert "Quoted in a mail, from Trần Lan <lan@example.com>, 2 March 2026" in found["It is free."]
    assert not set(HEADER[1:]) & set(found["It is free."])


def test_each_depth_of_a_thread_has_its_own_author():
    found = contexts("a.eml", bytes(mail("Minh wrote:\n> Hoa wrote:\n>> It is free.\n> Is it?\n\nNo.")))
    assert (found["It is free."][-1], found["Is it?"][-1]) == ("Hoa wrote:", "Minh wrote:")


def test_a_journey_is_no_earlier_message():
    assert contexts("a.eml", bytes(mail("From: Huế\nTo: Vinh\nDate: Sunday\n\nPack light.")))["Pack light."] == HEADER


def test_attachments_are_read_each_by_itself():
    outer, inner = mail(), mail("Rent is due.", subject="Rent")
    attach(outer, "../Hợp đồng.docx", agreement())
    attach(outer, "notes.txt", b"Call Minh.")
    attach(outer, "broken.docx", b"PK\3\4")
    attach(inner, "rent.txt", b"It is $400.")
    outer.add_attachment(inner)
    found = {line.text: line for line in lines("a.eml", bytes(outer))}
    assert found["The rent is $4,100."].locator == "attachment ../Hợp đồng.docx, section Prices, paragraph 1"
    assert "Supply agreement" in found["The rent is $4,100."].context
    assert found["Call Minh."].context == ("Attached to “Giá hạt”, from Trần Lan <lan@example.com>, 2 March 2026",)
    assert found["It is $400."].locator == "attachment Rent / rent.txt, line 1"
    assert [(place, cause[:10]) for place, cause in unread("a.eml")] == [("attachment broken.docx", "is corrupt")]


def test_a_mail_that_is_cut_short_says_so():
    message = mail()
    attach(message, "notes.txt", b"Call Minh. " * 50)
    assert "ends too early" in unread("a.eml", bytes(message)[:-300])[0][1]


def test_logos_and_signatures_make_no_noise():
    message = mail(html='<p>The price rises 6%.<img src="cid:logo" alt="Acme logo">')
    message.get_payload()[1].add_related(b"GIF89a", "image", "gif", cid="<logo>", filename="logo.gif")
    message.add_attachment(b"0", maintype="application", subtype="pkcs7-signature", filename="smime.p7s")
    assert (texts("a.eml", bytes(message)), unread("a.eml")) == (["The price rises 6%."], [])


@pytest.mark.parametrize("as_file", [False, True])
def test_depth_is_bounded(as_file):
    message = mail()
    for _ in range(12):
        inner, message = message, mail()
        attach(message, "inner.eml", bytes(inner)) if as_file else message.add_attachment(inner)
    assert len(texts("a.eml", bytes(message))) == 11
    assert "more than 10 deep" in unread("a.eml")[0][1]


def test_the_number_of_attachments_is_bounded():
    message = mail()
    for number in range(205):
        attach(message, f"{number}.txt", b"Words.")
    assert len(texts("a.eml", bytes(message))) == 201
    assert unread("a.eml") == [
        ("attachment 200.txt", "has more than 200 attachments; save the others as files of their own")
    ]


@pytest.mark.parametrize(
    ("saved", "expected"),
    [
        ("Subject: Giá\n\nGiá tăng.".encode("utf-8-sig"), "Giá tăng."),
        ("Subject: Giá\nContent-Type: text/plain; charset=unknown\n\nGiá tăng.".encode(), "Giá tăng."),
        (b"Subject: A\nContent-Type: text/plain; charset=iso-8859-1\n\nIt is \x805.", "It is €5."),
        (b"Subject: A\nContent-Type: text/plain; format=flowed\n\nAsk \nLan.", "Ask Lan."),
        (b"From: <<broken\nDate: soon\nSubject: Shop shut today\n\n", "Shop shut today"),
    ],
)
def test_mail_as_programs_really_save_it(saved, expected):
    assert texts("a.eml", saved) == [expected]


@pytest.mark.parametrize(
    "body",
    [
        {0x1000: "It rises 6%."},
        {0x1000: "It rises 9% 6%.", 0x1013: b"It rises <s>9%</s> 6%."},
        {0x1009: compress(rb"{\rtf1\ansi It rises {\strike 9%} 6%.}")},
        {
            0x1009: compress(
                rb"{\rtf1\ansi\fromhtml1 It rises {\*\htmltag <s>}9%{\*\htmltag </s>} 6%.\htmlrtf No\htmlrtf0}"
            )
        },
    ],
)
def test_outlook(body):
    head = {0x37: "Giá hạt", 0x0C1A: "Trần Lan", 0x5D01: "lan@example.com", 0x7D: "Date: 2 Mar 2026 01:00 +0700\r\n"}
    inner = properties(24, {0x37: "Rent", 0x1000: "Rent is due."})
    storages = {
        "__recip_version1.0_#00000000": properties(8, {0x39FE: "minh@example.com", 0x0C15: 1}),
        "__recip_version1.0_#00000001": properties(8, {0x39FE: "blind@example.com", 0x0C15: 3}),
        "__attach_version1.0_#00000000": properties(8, {0x3707: "notes.txt", 0x3701: b"Call Minh."}),
        "__attach_version1.0_#00000001": properties(8, {0x3001: "Rent"}) | {"__substg1.0_3701000D": inner},
    }
    assert quotes("a.msg", compound_file(properties(32, head | body) | storages)) == [
        ("paragraph 1", "It rises 6%."),
        ("attachment notes.txt, line 1", "Call Minh."),
        ("attachment Rent, paragraph 1", "Rent is due."),
    ]
    assert contexts("a.msg")["It rises 6%."] == HEADER
