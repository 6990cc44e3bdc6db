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
FILLS = "#dae8fc|#d5e8d4|#ffe6cc|#fff2cc|#f8cecc|#e1d5e7|#eeeeee|#ffffff"


def diagram(rng: Random) -> Drawn:
    sheet = Sheet(rng, 780, 520, pick(rng, "white|white|#f8f8f5"), rng.choice(("sans", "sans", "serif")))
    caption, details = rng.choice((_flow, _flow, _flow, _blocks, _tree, _cycle, _venn, _timeline))(rng, sheet)
    if rng.random() < 0.3:
        title = f"{words.name(rng)} {pick(rng, 'Overview|Model|Project|Framework')}"
        sheet.text(390, 24, title, 22, bold=True)
        details.insert(0, f'The title at the top is "{title}".')
    return sheet.drawn("diagram", f"{caption}.", words.sometimes_long(rng, f"{caption}.", *details))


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
    caption = f"Flow diagram with {NUMBERS[count]} boxes joined by arrows: {listed(steps)}"
    if count == 5:
        caption = f"Flow diagram with five boxes, including {listed(steps[:3])}, joined by arrows"
    way = "top to bottom" if layout == "column" else "left to right"
    return caption, [f"The boxes run from {way}, each with one label.", _in_order(steps)]


def _blocks(rng: Random, sheet: Sheet) -> Told:
    hub, parts = pick(rng, f"Controller|Server|Processor|Gateway|{words.coined(rng)}"), some(rng, PARTS, 4)
    at = [(390, 270), (130, 150), (130, 390), (650, 150), (650, 390)]
    _nodes(rng, sheet, [hub, *parts], at, [(1, 0), (2, 0), (0, 3), (0, 4)])
    return f"Block diagram with {hub} at the center, linked by arrows to {listed(parts)}", [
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
    return f"Cycle diagram with {NUMBERS[count]} stages in a loop: {listed(steps)}", details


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
