import pytest
from hypothesis import given
from hypothesis import strategies as st

from cutline.news.writing.syntax import is_clause, leans_back, presumes_story
from cutline.news.writing.tidying import tidy, without_listener
from cutline.news.writing.trimming import shorter_forms, without_epithet


@pytest.mark.parametrize(
    ("sentence", "shortest"),
    [
        ("Ida Voss, 19, from Harwick, was the driver of the bus.", "Ida Voss was the driver of the bus."),
        ("Ida Voss, who has died aged 71, was a teacher.", "Ida Voss was a teacher."),
        ("Floods have closed the main road, which leads to Harwick.", "Floods have closed the main road."),
        ("Floods have closed the main road after a week of rain.", "Floods have closed the main road."),
        ("A barn near Harwick, Norway, has burnt down.", "A barn near Harwick has burnt down."),
        ("Wild bees (Apis mellifera) are in steep decline.", "Wild bees are in steep decline."),
        (
            "Bread prices have doubled, research has found, prompting calls for help.",
            "Bread prices have doubled, research has found.",
        ),
        ("Speaking in Lisbon, the mayor promised a new bridge.", "The mayor promised a new bridge."),
        (
            "A driver has stolen two boats, which were moored nearby, police said.",
            "A driver has stolen two boats, police said.",
        ),
    ],
)
def test_asides_go(sentence, shortest):
    assert min(shorter_forms(sentence), key=len) == shortest


@pytest.mark.parametrize(
    "sentence",
    [
        "The mayor is accused of taking bribes, but denies it.",
        "The mayor was convicted of fraud, but the verdict was quashed.",
        "The bridge will close next spring, but only if the council agrees.",
        "The mayor did not resign from office after the vote.",
        "A farmer who lost his cows after the flood has sued.",
        "The shop sells apples, ripe pears, and plums.",
        "The mayor took bribes from builders, according to a rival.",
        "The change in the law came days after a protest.",
        "The town has reached spring, a time when bees wake.",
        "Ida Voss, Tomas Brandt and Nora Quill, were there.",
        "Ida Voss, 73, and her son Tomas, 53, both survived.",
    ],
)
def test_nothing_goes_that_the_sense_or_the_grammar_needs(sentence):
    assert shorter_forms(sentence) == [sentence]


@pytest.mark.parametrize("subject", ["Birds that were once commonly found in meadows", "Birds that nested in meadows"])
def test_the_main_verb_outlasts_an_aside_before_it(subject):
    forms = shorter_forms(f"{subject}, including the lark, declined by 36% in a decade.")

    assert all("declined by 36%" in form for form in forms)


def test_only_a_subject_loses_its_epithet():
    assert without_epithet("Regatta star Ida Voss has retired.", (13, 21)) == "Ida Voss has retired."
    assert without_epithet("Rowers blame Ida Voss for the delay.", (13, 21)) is None


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Voss told the Post that it was over.", "Voss said that it was over."),
        ('"It is over," Voss tells the Post.', '"It is over," Voss says.'),
        ("Voss told the Post to print it.", "Voss told the Post to print it."),
        ("Voss sued the Post.", "Voss sued the Post."),
    ],
)
def test_the_outlet_that_was_told_can_go(sentence, expected):
    start = sentence.index("Post")

    assert without_listener(sentence, (start, start + 4)) == expected


@pytest.mark.parametrize(
    ("raw", "tidied"),
    [
        ("However, the bridge opened on Monday morning.", "The bridge opened."),
        ("The bridge will open on Monday.", "The bridge will open on Monday."),
        ("The bridge has been shut since Monday.", "The bridge has been shut since Monday."),
        ("Ida Voss (pictured left) opened the bridge", "Ida Voss opened the bridge."),
        ("THE bridge has opened.", "The bridge has opened."),
        ("US farmers have protested.", "US farmers have protested."),
        ("But next week, the bridge will open.", "The bridge will open."),
        ("The town will open its bridge this weekend, police said.", "The town will open its bridge, police said."),
        ("The town closed its bridge last month after a flood.", "The town closed its bridge after a flood."),
        ("The town has had no rain this month.", "The town has had no rain this month."),
        ("The town has shut 12 bridges this year.", "The town has shut 12 bridges this year."),
        ("The town has been cut off since last week.", "The town has been cut off since last week."),
        ("The bridge has shut, QuayPost.com can reveal.", "The bridge has shut."),
        ("The Quay Post can exclusively reveal that the bridge has shut.", "The bridge has shut."),
        ("The bridge has shut, reports the Harwick Echo.", "The bridge has shut."),
        ("A scan can reveal that a bridge is weak.", "A scan can reveal that a bridge is weak."),
        ("Scans can reveal that a bridge is weak.", "Scans can reveal that a bridge is weak."),
    ],
)
def test_a_sentence_is_freed_from_its_page(raw, tidied):
    assert tidy(raw) == tidied


@pytest.mark.parametrize(
    ("sentence", "leans"),
    [
        ("He won the race.", True),
        ("It has been a hard year.", True),
        ("In the final, they lost by a length.", True),
        ("This move angered farmers.", True),
        ("Twice daily they will milk the goats.", True),
        ("With the loss of those orchards, bees have declined.", True),
        ("An uncle and two of the neighbours were also bitten.", True),
        ("Harwick is poor, but the town also has a fine harbour.", False),
        ("Norway has won nine of them.", True),
        ("Judges gave her the prize.", True),
        ("A farmer has lost her cows.", False),
        ("Bees leave their hives at dawn.", False),
        ("The price of wheat has risen.", False),
    ],
)
def test_what_needs_the_sentence_before(sentence, leans):
    assert leans_back(sentence) == leans


@pytest.mark.parametrize(
    ("sentence", "presumes"),
    [
        ("The insects started to swarm.", True),
        ("The price of barley has risen.", False),
        ("Farmers oppose the move to ban peat.", False),
    ],
)
def test_what_needs_the_story_to_have_begun(sentence, presumes):
    assert presumes_story(sentence) == presumes


@pytest.mark.parametrize(
    "label", ["Tomato boxes at a shop in Harwick", "Why the bridge is so late", "Ida Voss obituary"]
)
def test_a_label_is_no_clause(label):
    assert not is_clause(label)


@pytest.mark.parametrize(
    "sentence",
    [
        "The company employs 300 people in Leeds.",
        "Otters don't nest in reeds.",
        "A farmer who lost his cows and sold his land now drives a bus.",
        "When the dam broke, the valley was flooded.",
    ],
)
def test_any_verb_can_make_a_clause(sentence):
    assert is_clause(sentence)


@given(
    st.lists(
        st.sampled_from([*'Voss has won the race , which after - ( ) " and said ; on Monday'.split()]), max_size=20
    )
)
def test_trimming_only_ever_takes_words_away(words):
    sentence = " ".join(["Ida", *words]).replace(" ,", ",") + "."

    for form in shorter_forms(tidy(sentence)):
        remaining = iter(sentence.lower())
        assert all(letter in remaining for letter in form.lower() if letter.isalpha())
