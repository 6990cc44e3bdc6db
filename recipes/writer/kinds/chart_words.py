"""What charts are about: measures, the things compared, and the quantities along an axis."""

from dataclasses import dataclass
from random import Random

from . import words
from .words import capital, pick, some

# Each field's measures, its quantities for an axis, and its groups. A group with no members gets invented ones.
FIELDS = (
    (
        """task time (s)|error rate (%)|typing speed (WPM)|completion time (ms)|mean rating|workload score
success rate (%)|number of errors|reaction time (ms)|perceived effort|usability score|gaze duration (s)""",
        "session|block|trial|target size (mm)|age (years)|distance (cm)|index of difficulty",
        """keyboard:Swipe,Tap,Voice,Gaze,Qwerty|group:Novice,Expert,Control,Older,Younger|technique:|interface:
device:Mouse,Touch,Stylus,Trackpad,Headset|condition:Baseline,Visual,Audio,Haptic,Combined
posture:Sitting,Standing,Walking,Lying|task:Search,Select,Drag,Scroll,Zoom""",
    ),
    (
        "accuracy (%)|training loss|latency (ms)|memory use (GB)|F1 score|throughput|recall|run time (s)|precision",
        "epoch|batch size|number of threads|input length|iteration|noise level|number of samples",
        "model:|method:|dataset:|system:|setting:Small,Medium,Large,Tiny|optimizer:Adam,SGD,RMSProp,Adagrad",
    ),
    (
        "revenue (dollars)|units sold|profit margin (%)|visitors|market share (%)|spending (euros)|orders|exports",
        "year|month|week|price (dollars)|store size|quarter",
        """region:North,South,East,West,Central|brand:|product:|country:Brazil,Japan,Kenya,Canada,Spain,India
channel:Online,Retail,Wholesale,Phone|department:Sales,Support,Legal,Research,Marketing""",
    ),
    (
        "yield (kg)|plant height (cm)|growth rate|soil moisture (%)|biomass (g)|survival (%)|leaf area|water use (L)",
        "day|temperature (°C)|rainfall (mm)|depth (m)|dose (mg)|time (h)|altitude (m)",
        "site:|variety:|crop:Wheat,Maize,Rice,Barley,Oats|treatment:Control,Shade,Drought,Compost|season:Spring,Summer,Fall",
    ),
)
TOPICS = """Ease of use|Price|Privacy|Battery life|Comfort|Speed|Trust|Public transport|Housing|Child care|Reading
Sleep quality|Team work|Noise|Customer service|Safety|Exercise|Travel|Online shopping|Music|Planning|Delivery time"""
RATINGS = """Strongly disagree,Disagree,Neutral,Agree,Strongly agree|Never,Rarely,Sometimes,Often,Always
Very poor,Poor,Fair,Good,Excellent|Very easy,Easy,Hard,Very hard"""
_UNITS = """s=seconds|ms=milliseconds|cm=centimeters|mm=millimeters|kg=kilograms|g=grams|h=hours|m=meters|L=liters
WPM=words per minute|dollars=dollars|euros=euros|GB=gigabytes|years=years|mg=milligrams"""
UNITS = dict(pair.split("=") for pair in _UNITS.replace("\n", "|").split("|"))


@dataclass(frozen=True)
class Quantity:
    """What an axis measures, as in "task time (s)"."""

    text: str

    @property
    def label(self) -> str:
        return capital(self.text)

    @property
    def bare(self) -> str:
        return self.text.partition(" (")[0]

    @property
    def spoken(self) -> str:
        unit = UNITS.get(self.text.partition(" (")[2].rstrip(")"))
        return f"{self.bare} in {unit}" if unit else self.bare


@dataclass(frozen=True)
class Group:
    """Things compared, and the noun for one of them."""

    noun: str
    members: list[str]


@dataclass(frozen=True)
class Subject:
    """More than enough wording for any one chart."""

    measures: list[Quantity]
    along: Quantity
    groups: Group
    series: Group


def subject(rng: Random) -> Subject:
    measures, along, groups = rng.choice(FIELDS)
    made = []
    for group, count in zip(some(rng, groups, 2), (rng.randint(3, 5), rng.randint(2, 3)), strict=True):
        noun, members = group.split(":")
        suffix = pick(rng, "||Net|-2") if noun in ("model", "method", "system") else ""
        invented = [words.coined(rng) + rng.choice(("", suffix)) for _ in range(count)]
        made.append(Group(noun, some(rng, members, count, ",") if members else invented))
    return Subject([Quantity(text) for text in some(rng, measures, 3)], Quantity(pick(rng, along)), *made)
