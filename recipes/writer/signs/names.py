"""Invented names, and the small print that goes with them."""

from random import Random


def _list(text: str) -> list[str]:
    return [item.replace("_", " ") for item in text.split()]


SURNAMES = _list("""Dolan Kwan Alvarez Brandt Okafor Patel Nguyen Rossi Hale Whitman Sato Moreno Fischer Lund Becker
    Tanaka Castillo Murphy Novak Greer Ashby Pruitt Romano Haddad Kowalski Baxter Delgado Finch Garvey Holt Ibarra
    Jensen Keller Lowell Mercer Nolan Ortega Pike Quinn Rowan Sutter Thorne Vance Walsh Yates Ziegler Chen Abbott
    Langley Carver Bishop Dunbar Ellison Fontaine Hadley Kimball Marlowe Prescott Sinclair Tolliver Wexler""")
GIVEN = _list("""Vera Rosa Sam Lou Nina Gus Marco Tess Otto Lena Hank Mabel Tony Pearl Omar Ruby Eddie Lucy Benny Ada
    Felix Greta Hugo Ines Jack Kiki Leo Mona Ned Olga Pablo Rita Sal Theo Wanda Ziggy Dottie Frank""")
PLACES = _list("""Harbor Summit Lakeside Union Liberty Pioneer Cedar Maple Bayview Riverside Metro Pacific Sunset Crown
    Highland Parkway Central Valley Coastal Mission Heritage Capitol Prairie Canyon Orchard Beacon Empire Atlas
    Granite Willow Midtown Majestic Paramount Regent Apex Frontier Gateway Horizon Juniper Keystone Meridian""")
ADJECTIVES = _list("""Golden Blue Red Silver Little Lucky Happy Old Green Royal Wild Rusty Copper Iron Urban Grand Twin
    Black White Velvet Salty Jade Crooked Lazy Bright Northern Hidden Painted Flying First""")
NOUNS = _list("""Dragon Fox Anchor Lantern Oak Spoon Star Moon Lotus Pony Door Owl Rose Bear Wheel Palm Heron Garden
    Barrel Bridge Tiger Olive Kettle Compass Feather Mill Pine Sparrow Stone Wave Acorn Bell Fig Goat Key""")
STARTS = _list("Zu Ve Ka Lo Mi Tra No Bel Sor Qui Ar El Fen Ja Os Pa Ri Tal Cor Dy Ama Bri Lu Ze Hal Ori Sa Ty")
ENDS = _list("la ra nto vix mar dia lex no via ssa ron tek lio nza dor mi va rix que ndo lis co ria sko")
TRADES = {
    "food": _list("""Cafe Grill Pizza Diner Bistro Bakery Deli Kitchen Tavern Pub Coffee Sushi Tacos Restaurant BBQ
        Steakhouse Bar_&_Grill Noodle_House Coffee_House Brewing_Company Burgers Donuts Thai_Cuisine Cantina"""),
    "big": _list("""Inn Hotel Suites Theatre Theater Museum Bank Plaza Center Library Apartments Cinema Gallery Lodge
        Inn_&_Suites Medical_Center Credit_Union Academy Music_Hall Insurance Tower Motel Playhouse Art_Museum"""),
    "shop": _list("""Market Dental Auto_Repair Nails Books Hardware Pharmacy Salon Cleaners Liquor Florist Fitness Tires
        Furniture Jewelers Records Optical Realty Barber_Shop Pet_Supply Shoes Antiques Motors Bikes Law_Office"""),
    "fleet": _list("Plumbing Movers Electric Catering Roofing Freight Delivery Laundry"),
    "travel": _list("Tours Transit Coaches Lines Express Travel"),
    "farm": _list("Farms Produce Market Orchards Family_Farm"),
    "station": _list("Station Junction Central Terminal"),
    "street": _list("Street Avenue Road Boulevard Lane Drive Way"),
}
NOTICES = _list("""No_Parking Private_Property Keep_Out For_Sale For_Lease No_Dogs_Allowed Visitor_Parking Now_Hiring
    Loading_Zone Do_Not_Enter Closed_Today No_Smoking Help_Wanted Customers_Only No_Littering Tow_Away_Zone""")
TAGLINES = ("Family Owned", "Quality You Can Trust", "Welcome", "Locally Owned", "Simply the Best", "Come On In")


def invent(rng: Random, trade: str = "") -> str:
    """A name of one to five words, in ordinary capitals."""
    pick = rng.choice
    if trade == "notice":
        return pick(NOTICES)
    word = pick(TRADES[trade or pick(("food", "food", "big", "shop", "shop"))])
    if trade in ("street", "station"):
        return f"{pick(SURNAMES + PLACES)} {word}"
    if rng.random() < 0.08:
        return f"{''.join(rng.sample('ABCDGJKMPRSTW', 3))} {word}"
    stem = pick(
        (
            pick(SURNAMES),
            pick(PLACES),
            f"{pick(SURNAMES + GIVEN + GIVEN)}'s",
            pick(STARTS) + pick(ENDS),
            pick(STARTS) + pick(ENDS),
            f"{pick(SURNAMES)} & {pick(('Sons', pick(GIVEN)))}",
            f"{pick(ADJECTIVES)} {pick(NOUNS)}",
            f"The {pick(ADJECTIVES)} {pick(NOUNS)}",
            f"{pick(PLACES + SURNAMES)} {pick(('Park', 'Hill', 'Square', 'Point', 'House', 'Creek'))}",
            pick(NOUNS + ADJECTIVES) + pick(("way", "wood", "field", "crest", "mark", "works")),
        )
    )
    name = f"{stem} {word}"
    return name if rng.random() < 0.72 and len(name.split()) <= 5 and word not in stem else stem


def small_print(rng: Random) -> str:
    """A line that a caption should leave out."""
    return rng.choice(
        (
            f"{rng.randint(201, 989)}-555-01{rng.randint(10, 99)}",
            f"{rng.randint(10, 4999)} {rng.choice(PLACES)} {rng.choice(('St', 'Ave', 'Rd'))}",
            rng.choice(("OPEN", "OPEN 7 DAYS", "OPEN 24 HOURS", "ENTRANCE", "PARKING IN REAR")),
            f"Mon-Sat {rng.randint(6, 11)}am-{rng.randint(4, 10)}pm",
            f"{rng.choice(('Since', 'EST.'))} {rng.randint(1890, 2015)}",
            rng.choice(TAGLINES),
        )
    )
