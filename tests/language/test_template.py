import pytest
from hypothesis import given
from hypothesis import strategies as st

from cutline.errors import CutlineError
from cutline.language.template import Template

VALUES = {"caption": "A dog.", "city": "Lisbon", "country": "Portugal", "date": "3 May 2019", "creator": "Ana"}
VALUES |= {"credit": "Lusa", "title": "Rex", "state": "D.C."}
HOUSE = "{caption} {city}, {date:%-d %B %Y}. Photo: {creator}"


def filled(text, empty="", **values):
    template, values = Template.parse(text), VALUES | dict.fromkeys(empty.split(), "") | values
    return "".join(piece for piece, _ in template.fill({slot: values[slot.field] for slot in template.slots}))


@pytest.mark.parametrize(
    ("template", "empty", "expected"),
    [
        (HOUSE, "", "A dog. Lisbon, 3 May 2019. Photo: Ana"),
        (HOUSE, "city", "A dog. 3 May 2019. Photo: Ana"),
        (HOUSE, "date", "A dog. Lisbon. Photo: Ana"),
        (HOUSE, "creator", "A dog. Lisbon, 3 May 2019."),
        (HOUSE, "city date", "A dog. Photo: Ana"),
        (HOUSE, "city date creator", "A dog."),
        ("{caption} ({city}, {country})", "city", "A dog. (Portugal)"),
        ("{caption} ({city}, {country})", "city country", "A dog."),
        ("{caption} (Photo: {creator}) {date}", "date", "A dog. (Photo: Ana)"),
        ("{caption} Taken in {city} on {date}.", "city", "A dog. On 3 May 2019."),
        ("{caption} Taken in {city}, {country}.", "city", "A dog. Taken in Portugal."),
        ("{caption} Photo: {creator} / {credit}", "creator", "A dog. Photo: Lusa"),
        ("{caption} Photo: {creator}/City Archive", "creator", "A dog. Photo: City Archive"),
        ("{caption} © {creator}. All rights reserved.", "creator", "A dog. All rights reserved."),
        ("{caption} {city} County, {date}", "date", "A dog. Lisbon County"),
        ("{caption} {city} County, {date}", "city", "A dog. 3 May 2019"),
        ("{caption}, {city}.", "", "A dog, Lisbon."),
        ("{caption} in {city}.", "", "A dog in Lisbon."),
        ("{caption} in {city}.", "city", "A dog."),
        ("{caption}. {city}, {state}.", "", "A dog. Lisbon, D.C."),
        ("{caption} | {city} | {creator}", "city", "A dog. | Ana"),
        ("{city}, {country} - {date}: {caption}", "country date", "Lisbon: A dog."),
        ("{city}: {caption}", "city", "A dog."),
        ('"{title}" — {caption}', "title", "A dog."),
        ('"{title}", {date}. {caption}', "date", '"Rex". A dog.'),
        ("{Caption}\r\n{{ref}} { creator }\n", "", "A dog. {ref} Ana"),
    ],
)
def test_an_empty_field_takes_its_punctuation_and_label_with_it(template, empty, expected):
    assert filled(template, empty) == expected


def test_a_value_is_never_read_as_a_template():
    assert filled("{caption} {creator}", creator="{city} \ue002 (, )") == "A dog. {city} \ue002 (, )"


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("{caption} {town}", "no field {town}; the fields are caption, "),
        ("{caption.__class__}", "no field"),
        ("{people[0]}", "no field"),
        ("{caption!r}", "no field"),
        ("{}", "no field"),
        ("{caption:>999999999}", "takes no format"),
        ("{city:{date}}", "takes no format"),
        ("{date:%H}", "no format for a day"),
        ("{date:dd/mm/yyyy}", "no format for a day"),
        ("{caption", "without its partner"),
        ("house.txt", "write @FILE"),
        ("{caption}" * 200, "the limit is 1,000"),
    ],
)
def test_a_wrong_template_is_refused(template, message):
    with pytest.raises(CutlineError, match=message):
        Template.parse(template)


@given(st.lists(st.sampled_from(["{caption}", "{city}", "{date}", *' .,:()"/-!', "by", "Photo"])))
def test_whatever_the_punctuation_every_filled_field_comes_out_once(parts):
    text = filled("{creator}" + "".join(parts), "date creator")
    assert (text.count("A dog"), text.count("Lisbon")) == (parts.count("{caption}"), parts.count("{city}"))
    assert text.isascii()
