import pytest

from cutline.reading.fields import document_fields
from cutline.reading.layout import lay_out
from tests.fakes import page


def fields(*rows):
    return dict(document_fields(lay_out(page(*rows), (1000, 1000))))


def test_a_receipt_gives_its_shop_date_and_total_as_printed():
    head = ["Customer copy", "HARBOUR BOOKS LTD (0412877)", "12 Mill Street, Leeds", "Date: 3 May 2024|14:02"]
    sums = ["Subtotal|30.00", "Total tax|1.50", "Total|£31.50", "Cash|40.00", "Change|8.50"]
    assert fields(*head, *sums) == {"from": "HARBOUR BOOKS LTD", "date": "3 May 2024", "total": "£31.50"}


@pytest.mark.parametrize(
    ("rows", "total"),
    [
        (["Total|9.02", "Rounding|-0.02", "Total|9.00", "Cash|10.00", "Change|1.00"], "9.00"),
        (["Total after adj.|31.00", "Cash|50.00", "Change|19.00", "Total|29.24|1.76"], "31.00"),
        (["Total|9.00", "Total adjustment|0.02"], "9.00"),
        (["Total excl. VAT|100.00", "Total incl. VAT|120.00"], "120.00"),
        (["Zwischensumme|1.000,00 €", "Summe|1.190,00 €"], "1.190,00 €"),
        (["Amount due", "$1,204.50"], "$1,204.50"),
        (["Item|Amount", "|4.00", "Total items|3"], None),
        (["Subtotal|8.00", "Amount paid|50.00"], None),
        *((["Drill, returned|46.20", f"Total|{it}"], it) for it in ("-$46.20", "46.20-", "46.20 CR", "(46.20)")),
        (["Drill|1 150,00 kr", "Glue|2|150,00 kr", "Att betala|1 300,00 kr"], "1 300,00 kr"),
        (["Colgate Total|396", "Drill|12 000", "Összesen|12 396"], "12 396"),
        (["Tea|¥480", "合計|¥1,280"], "¥1,280"),
        (["Saw|Rs. 1,23,450.00", "Grand total|Rs. 1,23,450.00"], "Rs. 1,23,450.00"),
        (["Coffee|45:-", "Summa|45:-"], "45:-"),
        (["Total|RM8.60"], "RM 8.60"),
        (["Kruh|1,20", "Sir|3,30", "Ukupno|4,50", "Gotovina|10,00", "Povrat|5,50"], "4,50"),
        (["Half price socks|3.00", "Lamp|20.00"], None),
        (["Colgate Total|3.00", "Lamp|20.00", "Ukupno|23.00"], "23.00"),
    ],
)
def test_the_total(rows, total):
    assert fields(*rows).get("total") == total


@pytest.mark.parametrize(
    ("rows", "date"),
    [
        (["Due date: 01/06/2024", "Issued|02/05/2024"], "02/05/2024"),
        (["Ref 12-03-44-1", "March 3rd, 2021"], "March 3rd, 2021"),
        (["2018-03-2314:02"], "2018-03-23"),
        *(([it], it) for it in ("17. März 2018", "14. 3. 2024", "2024年3月14日", "2024. jún. 3")),
        (["Tel 03-5121-3881", "Version 1.2.3"], None),
    ],
)
def test_the_date(rows, date):
    assert fields(*rows).get("date") == date


def test_a_title_is_no_sender():
    assert fields("A History of Thornwick", "The town grew up round its baths and", "its mill.") == {}


@pytest.mark.parametrize(
    ("head", "sender"),
    [
        (["HARBOUR BOOKS &", "MAPS OF LEEDS"], "HARBOUR BOOKS & MAPS OF LEEDS"),
        (["HARBOUR BOOKS", "TRADING CO LTD"], "HARBOUR BOOKS TRADING CO LTD"),
        (["HARBOUR BOOKS", "CO. (UK) LTD"], "HARBOUR BOOKS CO. (UK) LTD"),
        (["Harbour", "HARBOUR BOOKS LTD"], "HARBOUR BOOKS LTD"),
    ],
)
def test_a_name_on_two_lines_is_whole(head, sender):
    assert fields(*head, "12 Mill Street, Leeds", "Total|4.00")["from"] == sender
