"""Receipts, bills, tickets, letters, forms and pages of text."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

from ..drawn import Drawn
from . import words
from .camera import captured
from .sheet import DARK, LIGHT, Sheet
from .words import NUMBERS, capital, listed, money, pick, some

SHOPS = """Books|Stationery|Office Supply|Book Store:notebook|pens|atlas|envelopes|stapler|copy paper|glue stick
Cafe|Bakery|Coffee House|Deli:latte|croissant|green tea|muffin|sandwich|espresso|bagel
Restaurant|Kitchen|Grill|Noodle Bar|Seafood:fried rice|soup|iced tea|chicken curry|salad|dumplings|lime juice
Hardware|Trading|Home Center|Enterprise:screws|paint brush|tape|light bulb|pipe|gloves|padlock
Market|Mart|Grocery|Supermarket|Cash & Carry:milk|eggs|bananas|rice|bread|detergent|cheese
Pharmacy|Drugstore|Health:bandages|vitamins|soap|tissues|toothpaste|lotion|cough drops"""
SERVICES = """Energy|Power|Water:standing charge|usage|meter rental|network fee
Plumbing|Motors|Repairs|Electrical:labor|parts|call-out fee|inspection
Design|Media|Consulting|Studio:research|artwork|printing|project management
Telecom|Mobile|Networks:monthly plan|extra data|roaming|line rental"""
CURRENCIES = "{}|{}|{}|${}|${}|£{}|€{}|RM {}|RM{}|{} €|CHF {}|Rs {}|{} kr"


def receipt(rng: Random, photos: Sequence[Path]) -> Drawn:
    trades, goods = pick(rng, SHOPS, "\n").split(":")
    shop = f"{words.name(rng)} {pick(rng, trades)}{pick(rng, '||||| Ltd| Sdn Bhd| Inc| Co')}"
    case = rng.choice((str.upper, str.upper, capital))
    width, size = rng.randint(380, 470), rng.randint(15, 18)
    paper = Sheet(rng, width, 1300, pick(rng, "white|#f7f5ee|#f1f1f1"), rng.choice(("mono", "mono", "sans")))
    ink, y = pick(rng, "#111|#333|#555|#33384f"), 25.0

    def row(left: str, right: str = "", scale: float = 1) -> None:
        nonlocal y
        y += size * 1.35 * scale
        if right:
            paper.text(22, y, case(left), size * scale, ink, "lm", scale > 1, width * 0.55)
            paper.text(width - 22, y, right, size * scale, ink, "rm", scale > 1, width * 0.34)
        else:
            paper.text(width / 2, y, case(left), size * scale, ink, bold=scale > 1)

    if rng.random() < 0.25:
        row(pick(rng, f"Welcome to|Customer copy|*** Copy ***|{words.person(rng)}"))
    row(shop, scale=rng.uniform(1.05, 1.6))
    address = words.address(rng)
    extras = f"Tel: 0{rng.randint(10, 99)}-{rng.randint(10**6, 10**7)}|Tax ID: {rng.getrandbits(34)}|Tax invoice"
    for line in address + some(rng, extras, rng.randint(0, 3)):
        row(line)
    date, date_first = words.day(rng) if rng.random() < 0.85 else "", rng.random() < 0.7
    date = date.upper() if case is str.upper else date
    stamp = pick(rng, "Date: |Date |") + date
    y += size
    row(pick(rng, "Receipt no|Order|Trans #|Bill no"), str(rng.randint(100, 999999)))
    if date and date_first:
        row(stamp, words.clock(rng))
    row("Cashier:", words.person(rng).split()[0])
    row("-" * 36)
    items, total = some(rng, goods, rng.randint(1, 7)), 0.0
    for item in items:
        price = rng.randint(12, rng.choice((200, 900))) / 20
        total += price
        row(f"{rng.randint(1, 3)} {pick(rng, 'x |')}{item}", money(price, "{}"))
    row("-" * 36)
    currency, printed, paid = pick(rng, CURRENCIES), "", ""
    if rng.random() < 0.88:
        if rng.random() < 0.7:
            tax = round(total * rng.choice((0.05, 0.06, 0.08, 0.2)), 2)
            row("Subtotal", money(total, "{}"))
            row(pick(rng, "Tax|VAT|GST|Service"), money(tax, "{}"))
            total += tax
        printed = money(total, currency)
        row(pick(rng, "Total|Total:|Grand total|Net total|Total incl. tax|Amount due"), printed, rng.choice((1, 1.25)))
        if rng.random() < 0.6:
            cash = (total // 10 + rng.randint(1, 3)) * 10
            row("Cash", money(cash, currency))
            row("Change", money(cash - total, currency))
            paid = f", paid in cash with {money(cash - total, currency)} in change"
        else:
            row("Card", f"****{rng.randint(1000, 9999)}")
            paid = ", paid by card"
        y += size
        if date and not date_first:
            row(stamp, words.clock(rng))
        for line in some(rng, "Thank you|Please come again|Goods sold are not returnable|Keep your receipt", 2):
            row(line)
        if rng.random() < 0.4:
            paper.barcode(rng, 90, int(y + 25), width - 180, 36)
            y += 60
    elif not date_first:
        date = ""
    paper.cut(y + 35)
    caption = _caption("Receipt", shop, date, printed)
    long = words.sometimes_long(
        rng,
        _caption("Receipt", shop, date, ""),
        f"The address under the name is {', '.join(address)}.",
        f"It lists {NUMBERS[len(items)]} item{'s' * (len(items) > 1)}, with prices on the right: {listed(items)}.",
        f"The total is {printed}{paid}." if printed else "No total is shown.",
    )
    drawn = captured(rng, paper, photos).drawn("document", caption, long, _fields(case(shop), date, printed))
    pieces = ((date, f", dated {date}"), (printed, f", for a total of {printed}"))
    return replace(drawn, if_read=tuple(piece for piece in pieces if piece[0]))


def bill(rng: Random, photos: Sequence[Path]) -> Drawn:
    trades, goods = pick(rng, SERVICES, "\n").split(":")
    firm, what = f"{words.name(rng)} {pick(rng, trades)}", pick(rng, "Invoice|Invoice|Bill|Quote|Statement")
    paper, printed_firm, color = _letterhead(rng, firm)
    paper.text(590, 60, what.upper(), 24, "#555", "rm", True)
    date, customer, number = words.day(rng) if rng.random() < 0.85 else "", words.person(rng), rng.randint(100, 99999)
    paper.text(590, 170, f"{what} no. {number}", 14, anchor="rm")
    if date:
        paper.text(590, 192, f"{pick(rng, 'Date|Issued|Date of issue')}: {date}", 14, anchor="rm")
    for index, line in enumerate([f"To: {customer}", *words.address(rng)]):
        paper.text(50, 170 + 22 * index, line, 14, anchor="lm")
    paper.pen.rectangle((40, 275, 600, 305), color)
    paper.text(50, 290, "Description", 14, "white", "lm", True)
    paper.text(590, 290, "Amount", 14, "white", "rm", True)
    items, currency = some(rng, goods, rng.randint(2, 4)), pick(rng, CURRENCIES)
    rows = [(capital(item), rng.randint(500, 70000) / 100) for item in items]
    net = sum(price for _, price in rows)
    tax = round(net / 10, 2)
    rows += [("Subtotal", net), ("Tax 10%", tax), (pick(rng, "Total|Total due|Amount due|Balance due"), net + tax)]
    for index, (label, price) in enumerate(rows):
        y, last = 330 + 36 * index, index == len(rows) - 1
        paper.text(50 if index < len(items) else 330, y, label, 15, anchor="lm", bold=last)
        paper.text(590, y, money(price, currency), 15, anchor="rm", bold=last)
        paper.pen.line((40, y + 18, 600, y + 18), "#ccc")
    paper.paragraph(50, 720, "Payment within 30 days. Please quote the number above.", 12, 540)
    total = money(net + tax, currency)
    long = words.sometimes_long(
        rng,
        _caption(what, firm, date, ""),
        f"It is addressed to {customer} and numbered {number}.",
        f"A table lists charges for {listed(items)}.",
        f"The subtotal is {money(net, currency)}, tax is {money(tax, currency)} and the total is {total}.",
    )
    fields = _fields(printed_firm, date, total)
    return captured(rng, paper, photos).drawn("document", _caption(what, firm, date, total), long, fields)


def ticket(rng: Random, photos: Sequence[Path]) -> Drawn:
    trade, what = pick(rng, "Rail:Train|Coaches:Bus|Ferries:Ferry|Cinema:Movie|Museum:Admission").split(":")
    firm, date = f"{words.name(rng)} {trade}", words.day(rng)
    total = money(rng.randint(30, 900) / 10, pick(rng, CURRENCIES)) if rng.random() < 0.75 else ""
    paper = Sheet(rng, 640, 300, rng.choice(list(LIGHT.values())))
    paper.pen.rectangle((0, 0, 640, 66), rng.choice(list(DARK.values())))
    printed_firm = rng.choice((firm, firm.upper()))
    paper.text(24, 34, printed_firm, 30, "white", "lm", True)
    route = f"{words.coined(rng)} to {words.coined(rng)}" if what in ("Train", "Bus", "Ferry") else ""
    rows = [f"{what} ticket".upper(), route or "Admit one", f"{date}   {words.clock(rng)}", total and f"Price {total}"]
    for index, line in enumerate(filter(None, rows)):
        paper.text(24, 104 + 44 * index, line, 23, anchor="lm", bold=index == 0, fit=410)
    paper.barcode(rng, 460, 110, 150, 90)
    paper.text(535, 225, f"No. {rng.getrandbits(22)}", 15)
    caption = _caption(f"{what} ticket", firm + (f" for {route}" if route else ""), date, total)
    caption = caption.replace("for a total of", "priced at")
    return captured(rng, paper, photos).drawn("document", caption, fields=_fields(printed_firm, date, total))


def letter(rng: Random, photos: Sequence[Path]) -> Drawn:
    firm = f"{words.name(rng)} {pick(rng, 'Bank|Insurance|College|Clinic|Council|Housing|Library|Foundation')}"
    paper, printed_firm, _ = _letterhead(rng, firm)
    date, reader, signer = words.day(rng) if rng.random() < 0.8 else "", words.person(rng), words.person(rng)
    subject = pick(rng, "a change of address|opening hours|annual fees|planned repairs|a refund|an appointment|parking")
    if date:
        paper.text(590, 165, date, 15, anchor="rm")
    paper.text(50, 215, f"Dear {reader},", 15, anchor="lm")
    paper.text(50, 255, f"Re: {capital(subject.removeprefix('an ').removeprefix('a '))}", 16, anchor="lm", bold=True)
    y, paragraphs = 295.0, rng.randint(2, 3)
    for _ in range(paragraphs):
        y = paper.paragraph(50, y, words.prose(rng, rng.randint(3, 5)), 14, 540) + 16
    paper.text(50, y + 15, "Sincerely,", 15, anchor="lm")
    paper.text(50, y + 65, signer, 15, anchor="lm")
    dated = f", dated {date}," if date else ""
    long = words.sometimes_long(
        rng,
        _caption("Typed letter", firm, date, ""),
        f"It is addressed to {reader}, and its subject line is about {subject}.",
        f"The body has {NUMBERS[paragraphs]} short paragraphs under the letterhead.",
        f"It closes with the name {signer}.",
    )
    caption = f"Letter from {firm} to {reader}{dated} about {subject}."
    return captured(rng, paper, photos).drawn("document", caption, long, _fields(printed_firm, date, ""))


def form(rng: Random, photos: Sequence[Path]) -> Drawn:
    firm = f"{words.name(rng)} {pick(rng, 'Club|School|Clinic|Institute|Services|Association')}"
    paper, printed_firm, _ = _letterhead(rng, firm)
    what = pick(rng, "membership|registration|consent|application|booking|feedback|expense claim|order|request")
    paper.text(320, 175, f"{what} form".upper(), 24, bold=True)
    labels = some(rng, "address|phone|email|date of birth|occupation|city|department|reference", rng.randint(3, 6))
    for index, label in enumerate(["name", *labels, "signature"]):
        y = 245 + 64 * index
        paper.text(50, y, f"{capital(label)}:", 16, anchor="lm")
        paper.pen.rectangle((200, y - 16, 590, y + 16), outline="#555")
    caption = f"Blank {what} form from {firm}, with fields for {listed(['name', *labels[:2]])}."
    return captured(rng, paper, photos).drawn("document", caption, fields=_fields(printed_firm, "", ""))


def page(rng: Random, photos: Sequence[Path]) -> Drawn:
    paper = Sheet(rng, 640, 830, pick(rng, "white|#f5efdf"), "serif")
    heading = pick(rng, "A History of {}|The Road to {}|Notes on {}|Report of the {} Committee|Life in {}")
    heading, columns = heading.format(words.coined(rng)), rng.randint(1, 2)
    paper.text(320, 70, heading, 26, bold=True)
    for column in range(columns):
        y = 125.0
        while y < 600:
            y = paper.paragraph(50 + 280 * column, y, words.prose(rng, 5), 14, 560 / columns - 20) + 12
    paper.text(320, 800, str(rng.randint(2, 300)), 13)
    caption = f'A page of printed text{" in two columns" * (columns - 1)}, headed "{heading}".'
    return captured(rng, paper, photos).drawn("document", caption)


def _letterhead(rng: Random, firm: str) -> tuple[Sheet, str, str]:
    paper = Sheet(rng, 640, 830, pick(rng, "white|#faf8f1"), rng.choice(("sans", "serif")))
    printed, color = rng.choice((firm, firm.upper())), rng.choice(list(DARK.values()))
    paper.text(50, 60, printed, 28, color, "lm", True, 360)
    paper.text(50, 95, ", ".join(words.address(rng)), 12, anchor="lm")
    paper.pen.line((50, 120, 590, 120), color, rng.randint(1, 4))
    return paper, printed, color


def _caption(what: str, sender: str, date: str, total: str) -> str:
    dated = f", dated {date}" if date else ""
    return f"{what} from {sender}{dated}{f', for a total of {total}' if total else ''}."


def _fields(sender: str, date: str, total: str) -> tuple[tuple[str, str], ...]:
    return tuple(pair for pair in (("from", sender), ("date", date), ("total", total)) if pair[1])
