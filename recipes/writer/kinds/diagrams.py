"""Flow charts, block diagrams, trees, cycles, Venn diagrams and timelines."""

import math
from random import Random

from PIL import Image, ImageColor, ImageDraw

from ..drawn import Drawn
from . import words
from .sheet import Sheet
from .words import NUMBERS, listed, pick, some

Point = tuple[float, float]
Told = tuple[str, list[str]]  # the caption without its full stop, and further sentences for a long description
STEPS = """Collect|Clean|Label|Train|Evaluate|Deploy
Plan|Design|Build|Test|Release|Review
Order|Payment|Packing|Shipping|Delivery|Feedback
Consent|Briefing|Practice|Main Task|Survey|Interview
Draft|Edit|Approve|Translate|Publish|Archive
Sow|Water|Harvest|Dry|Store|Sell
Apply|Screening|Assessment|Offer|Contract|Onboarding
Observe|Define|Sketch|Prototype|Measure|Reflect"""
PARTS = "Sensor|Camera|Database|Cache|Client|Display|Encoder|Battery|Router|Scheduler|Storage|Parser|Speaker|Logger"
AREAS = "Sales|Finance|Design|Research|Health|Safety|Art|Science|Law|Data|Policy|Support|Ethics|Education|Business"
STAGES = """Data Collection|Signal Processing|User Interface|Model Training|Quality Control|Raw Input|Final Output
Content Analysis|Local Storage|Cloud Service|Early Design|Field Study|Risk Review"""
PICTURED = """📱 Mobile App|💻 Laptop|📷 Depth Camera|👤 User|🖨 Printer|☁ Cloud|🔋 Power Supply
🎧 Audio Output|✋ Hand Gesture|📄 Source File|💡 Light Source
📡 Antenna|🏠 Home|🚗 Vehicle|⌚ Smart Watch|🔬 Laboratory|🌱 Seedling|🏭 Factory|🤖 Robot Arm"""
FILLS = "#dae8fc|#d5e8d4|#ffe6cc|#fff2cc|#f8cecc|#e1d5e7|#eeeeee|#ffffff"


def diagram(rng: Random) -> Drawn:
    sheet = Sheet(rng, 780, 520, pick(rng, "white|white|#f8f8f5"), rng.choice(("sans", "sans", "serif")))
    forms = {_flow: "flow diagram", _pipeline: "flow diagram", _blocks: "flow diagram", _cycle: "flow diagram"}
    forms |= {_tree: "tree diagram", _venn: "venn diagram", _timeline: "timeline", _illustration: ""}
    draw = rng.choice((*forms, _pipeline, _pipeline, _illustration, _illustration, _illustration))
    caption, details = draw(rng, sheet)
    if rng.random() < 0.3:
        title = f"{words.name(rng)} {pick(rng, 'Overview|Model|Project|Framework')}"
        sheet.text(390, 24, title, 22, bold=True)
        details.insert(0, f'The title at the top is "{title}".')
    return sheet.drawn("diagram", f"{caption}.", words.sometimes_long(rng, f"{caption}.", *details), form=forms[draw])


def _nodes(rng: Random, sheet: Sheet, labels: list[str], at: list[Point], links: list[tuple[int, int]]) -> None:
    """Boxes about their centers, with an arrow for each link."""
    across, down, radius = 58, 25, rng.choice((0, 8, 20))
    for start, end in links:
        (x0, y0), (x1, y1) = at[start], at[end]
        dx, dy = x1 - x0, y1 - y0
        inside = 1 / max(abs(dx) / (across + 2), abs(dy) / (down + 2))
        x, y, angle = x1 - dx * inside, y1 - dy * inside, math.atan2(dy, dx)
        sheet.pen.line((x0, y0, x, y), "#333", 2)
        barbs = [(x - 13 * math.cos(angle + turn), y - 13 * math.sin(angle + turn)) for turn in (-0.4, 0.4)]
        sheet.pen.polygon([(x, y), *barbs], "#333")
    fills = some(rng, FILLS, rng.choice((1, 3, 6)))
    for index, (label, (x, y)) in enumerate(zip(labels, at, strict=True)):
        box = (x - across, y - down, x + across, y + down)
        sheet.pen.rounded_rectangle(box, radius, fills[index % len(fills)], "#444", 2)
        sheet.text(x, y, label, 18, fit=104)


def _steps(rng: Random) -> list[str]:
    steps = pick(rng, STEPS, "\n").split("|")
    return [steps[index] for index in sorted(rng.sample(range(6), rng.randint(3, 5)))]


def _in_order(steps: list[str]) -> str:
    return f"An arrow leads from {steps[0]} to {', then to '.join(steps[1:])}."


def _flow(rng: Random, sheet: Sheet) -> Told:
    steps, layout = _steps(rng), pick(rng, "row|column|zigzag")
    count = len(steps)
    at = [(780 * (n + 0.5) / count, 150 + 200 * (n % 2) * (layout == "zigzag")) for n in range(count)]
    if layout == "column":
        at = [(390, 50 + 460 * (n + 0.5) / count) for n in range(count)]
    elif layout == "row":
        sheet.cut(270)
    _nodes(rng, sheet, steps, at, [(n, n + 1) for n in range(count - 1)])
    caption = f"Flow diagram with steps labeled {listed(steps)}"
    way = "top to bottom" if layout == "column" else "left to right"
    return caption, [f"The boxes run from {way}, each with one label.", _in_order(steps)]


def _pipeline(rng: Random, sheet: Sheet) -> Told:
    """Too many boxes to name, under the headings of its stages."""
    stages, count = some(rng, STAGES, 3), rng.randint(6, 9)
    labels, is_headed = some(rng, f"{PARTS}|{STEPS}", count), rng.random() < 0.6
    at = [(130 + 260 * (n % 3) + rng.randint(-25, 25), 160 + 130 * (n // 3)) for n in range(count)]
    _nodes(
        rng,
        sheet,
        labels,
        at,
        [(n, n + rng.choice((1, 3)) if n % 3 < 2 and n + 3 < count else n - 1) for n in range(1, count)],
    )
    for index, stage in enumerate(stages * is_headed):
        sheet.pen.rounded_rectangle((12 + 260 * index, 60, 248 + 260 * index, 480), 12, outline="#888")
        sheet.text(130 + 260 * index, 90, stage, 21, bold=True, fit=220)
    return f"Flow diagram with parts that include {listed(stages if is_headed else labels[:3])}", []


def _illustration(rng: Random, sheet: Sheet) -> Told:
    """Small pictures with labels, and sometimes a note that is no label."""
    parts = [part.split(" ", 1) for part in some(rng, PICTURED, rng.randint(2, 6))]
    across = min(len(parts), 3)
    for index, (art, label) in enumerate(parts):
        x, y = 780 * (index % across + 0.5) / across, (150 if len(parts) > 3 else 240) + 200 * (index // across)
        sheet.emoji(x, y, art, rng.randint(90, 140))
        sheet.text(x, y + 88, label, 20)
        if index % across and rng.random() < 0.6:
            sheet.pen.line((x - 780 / across + 80, y, x - 80, y), "#555", 3)
    if rng.random() < 0.5:
        sheet.text(390, 500, words.prose(rng, 1), 13)
    labels = [label for _, label in parts]
    return f"Diagram with parts labeled {listed(labels)}" if len(
        parts
    ) < 5 else f"Diagram with labels that include {listed(labels[:3])}", []


def _blocks(rng: Random, sheet: Sheet) -> Told:
    hub, parts = pick(rng, f"Controller|Server|Processor|Gateway|{words.coined(rng)}"), some(rng, PARTS, 4)
    at = [(390, 270), (130, 150), (130, 390), (650, 150), (650, 390)]
    _nodes(rng, sheet, [hub, *parts], at, [(1, 0), (2, 0), (0, 3), (0, 4)])
    return f"Flow diagram with parts labeled {listed([*parts[::2], hub, *parts[1::2]])}", [
        f"On the left, arrows lead from {listed(parts[:2])} into {hub}.",
        f"On the right, arrows lead out to {listed(parts[2:])}.",
    ]


def _tree(rng: Random, sheet: Sheet) -> Told:
    root, count = pick(rng, f"Director|Board|Topics|{words.name(rng)}"), rng.randint(2, 4)
    branches, leaves = some(rng, AREAS, count), [words.coined(rng) for _ in range(count)]
    at = [(390.0, 100.0), *((780 * (n + 0.5) / count, y) for y in (270, 430) for n in range(count))]
    links = [link for n in range(1, count + 1) for link in ((0, n), (n, n + count))]
    _nodes(rng, sheet, [root, *branches, *leaves], at, links)
    pairs = listed([f"{branch} leads to {leaf}" for branch, leaf in zip(branches, leaves, strict=True)])
    details = ["It has three levels of boxes joined by arrows.", f"On the lowest level, {pairs}."]
    return f"Tree diagram with {root} at the top, branching into {listed(branches)}", details


def _cycle(rng: Random, sheet: Sheet) -> Told:
    steps = _steps(rng)
    count = len(steps)
    at = [
        (390 + 230 * math.sin(math.tau * n / count), 285 - 185 * math.cos(math.tau * n / count)) for n in range(count)
    ]
    _nodes(rng, sheet, steps, at, [(n, (n + 1) % count) for n in range(count)])
    details = [f"The boxes run clockwise, with {steps[0]} at the top.", _in_order([*steps, steps[0]])]
    return f"Flow diagram of a cycle, with steps labeled {listed(steps)}", details


def _venn(rng: Random, sheet: Sheet) -> Told:
    labels = some(rng, AREAS, rng.randint(2, 3))
    offsets = [(-1, 0), (1, 0)] if len(labels) == 2 else [(-0.9, -0.7), (0.9, -0.7), (0, 0.8)]
    for (dx, dy), color in zip(offsets, some(rng, "red|blue|green|orange|purple", len(labels)), strict=True):
        layer = Image.new("RGBA", sheet.image.size)
        ImageDraw.Draw(layer).circle((390 + dx * 95, 275 + dy * 95), 150, (*ImageColor.getrgb(color), 70), "#555", 2)
        sheet.image.alpha_composite(layer)
    for (dx, dy), label in zip(offsets, labels, strict=True):
        sheet.text(390 + dx * 165, 275 + dy * 165, label, 22)
    return f"Venn diagram of {NUMBERS[len(labels)]} overlapping circles labeled {listed(labels)}", []


def _timeline(rng: Random, sheet: Sheet) -> Told:
    later = some(rng, "First Store|Merger|Expansion|New Factory|Rebrand|Award|Patent|Relocation", rng.randint(2, 4))
    events = [pick(rng, "Founded|Launch|Pilot"), *later]
    years, color = sorted(rng.sample(range(1950, 2026), len(events))), pick(rng, "#1c5fc4|#cf2027|#23883b|#333")
    sheet.cut(320)
    sheet.pen.line((30, 170, 750, 170), color, 4)
    for index, (event, year) in enumerate(zip(events, years, strict=True)):
        x = 780 * (index + 0.5) / len(events)
        sheet.pen.circle((x, 170), 11, color)
        sheet.text(x, 128, str(year), 24, color, bold=True)
        sheet.text(x, 212, event, 18)
    dated = listed([f"{event} in {year}" for event, year in zip(events, years, strict=True)])
    details = ["Dots on a horizontal line have a year above and a label below.", f"They mark {dated}."]
    return f"Timeline from {years[0]} to {years[-1]}, marking {listed(events)}", details
