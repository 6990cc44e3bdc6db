import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cutline.metrics import tokenize
from cutline.metrics.tokenizer import looks_tokenized
from tests.metrics import toolkit

# Each expected value is what the toolkit's Java tokenizer gives.
CASES = [
    ("A man's dog isn't here.", "a man 's dog is n't here"),
    ("It’s the dogs' bowl, we can't, cannot, gonna", "it 's the dogs bowl we ca n't can not gon na"),
    ('A sign: "STOP" -- (in red) [sic]...', "a sign stop -lrb- in red -rrb- -lsb- sic -rsb-"),
    ("Mr. Lee of AT&T, St. Paul, Minn., U.S.A.", "mr. lee of at&t st. paul minn. u.s.a."),
    ("No. 5 said no. Then art.", "no. 5 said no then art"),
    ("John F. Kennedy has plan B. The end", "john f. kennedy has plan b the end"),
    ("5:30pm 3.5mm 1,000ft -5 5pm 50% 1 1/2 ½", "5:30 pm 3.5 mm 1,000 ft -5 5pm 50 % 1\xa01/2 1/2"),
    ("£5 €5 $5 US$5 5¢", "# 5 $ 5 $ 5 us$ 5 5 cents"),
    ("black-and-white and/or o'clock rock'n'roll '90s", "black-and-white and/or o'clock rock 'n' roll '90s"),
    ("see www.x.com/ab or a@b.org #tag @me C++", "see www.x.com/ab or a@b.org #tag @me c++"),
    ("Wow!! Really?! <unk> a|||b", "wow !! really ?! <unk> a | | | b"),
    ("O'Neil’s ma'am said 'stop' to y'all", "o'neil 's ma'am said stop to y' all"),
    ("a '50%' sale in '05 or '06, at 5!Go", "a 50 % sale in '05 or 06 at 5 go"),
    ("£1.5m-a-year 2.5-3.5 1-1/2 v1.2 Jan.5", "# 1.5m-a-year 2.5-3 .5 1-1/2 v1 .2 jan. 5"),
    ("w/ café/bar km/h B&Bs at&t A&amp;B", "w / café / bar km/h b&b s at & t a&b"),
    ("Call (555) 123-4567 in Mass. or mass.", "call -lrb-555-rrb-\xa0123-4567 in mass. or mass"),
    ("Café 東京 Привет 😀 dog", "café 東京 привет dog"),
    ("a dog., a cat.a bird", "a dog. a cat.a bird"),
    ("...", ""),
]


@pytest.mark.parametrize(("caption", "expected"), CASES)
def test_tokens(caption, expected):
    assert " ".join(tokenize(caption)) == expected


def test_every_published_pair(data):
    pairs = json.loads((data / "metrics" / "raw_to_tokenized_pairs.json").read_bytes())
    assert [" ".join(tokenize(pair["raw"])) for pair in pairs] == [pair["tokenized"] for pair in pairs]


@pytest.mark.skipif(not toolkit.AVAILABLE, reason="needs pycocoevalcap and Java")
def test_the_java_tokenizer_agrees_on_the_cases_and_on_words_among_punctuation():
    words = """dog STOP B café Mr. U.S. etc. p.m. No. dog's dogs' isn't it’s O'Neil t-shirt and/or AT&T & 5 12 1,000 3.5
        3.5mm 5:30pm 4x4 1/2 5-year-old 50% $5 £1.5m #tag — 😀""".split()
    frames = """_ _, _. _! _? _: _; _... "_" “_” '_' ‘_’ (_) [_] "_." "_," (_). _.)""".split()
    captions = [caption for caption, _ in CASES]
    captions += [f"a {frame.replace('_', word)} sign" for word in words for frame in frames]
    # The toolkit reads on into the next caption, so each is followed by the same one.
    expected = toolkit.toolkit_tokens({number: [caption, "A dog"] for number, caption in enumerate(captions)})
    assert [" ".join(tokenize(caption)) for caption in captions] == [tokens[0] for tokens in expected.values()]


@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\r", "\v", "\f", "\x85", "\u2028", "\u2029"])
def test_a_line_break_is_a_space(line_break):
    assert tokenize(f"Dr. A. Lee{line_break}waves") == ["dr.", "a.", "lee", "waves"]
    assert tokenize(f"a{line_break}dog") == ["a", "dog"]


def test_a_long_thai_word_is_one_token():
    assert tokenize("มาตรา" * 60 + ".") == ["มาตรา" * 60]


@given(st.text())
def test_any_text_gives_tokens_without_spaces(text):
    assert all(token and " " not in token and "\n" not in token for token in tokenize(text))


def test_only_a_tokenizer_s_own_output_looks_tokenized():
    tokenized = ["a dog 's bowl"] * 200 + ["ready to bat."]
    assert looks_tokenized(tokenized)
    assert not looks_tokenized([*tokenized, "A dog"])
    assert not looks_tokenized(["a dog 's bowl ."] * 200)
    assert not looks_tokenized(["a dog"] * 200 + ["ready to bat."])
