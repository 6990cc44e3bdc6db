"""A web page's boilerplate: bylines, datelines, prompts to subscribe and links to other stories."""

import re

from cutline.language.words import MONTH

AGENCY = r"(?:Reuters|REUTERS|AP|AFP|CNN(?: Business)?|PA|UPI|EPA|dpa|Bloomberg|Xinhua|Getty Images)"

FURNITURE = re.compile(
    rf"""
    [Bb][Yy]\ (?:(?:[A-Z]\S*|and|for|in|de|van)(?:\ |$)){{1,14}}$
  | (?:(?i:published|updated|last\ modified|posted):?\ )?(?:\w+day,?\ )?
    (?:\d\d?\ {MONTH}\ \d{{4}}|{MONTH}\.?\ \d\d?,\ \d{{4}}|\d\d:\d\d\b)(?:\ ?[,|].{{0,45}}|\ \d.{{0,20}})?$
  | (?i:(?:read|see)\ (?:more|next|also)\b|(?:read|related(?:\ \w+)?|watch|photos?|video|image|credit|tags|topics)\ ?:)
  | (?i:sign\ up|subscribe|click\ here|share\ (?:or\ comment|this|on)|follow\ (?:us|\w+\ \w+\ on)|scroll\ down\ for)\b
  | (?i:get\ the\ latest|do\ you\ have\ a\ story|never\ miss|we\ use\ cookies|accept\ (?:all\ )?cookies|skip\ to)\b
  | (?i:advertisement|sponsored|comments?\ ?\d*|story\ highlights.*|more\ (?:from|top\ stories).{{0,30}}|menu|share)$
  | (?i:©|copyright\ (?:©|\d)|all\ rights\ reserved|this\ article\ (?:was|is|contains)|visit\ \w+\.com)
  | (?i:.{{0,160}}\b(?:our|email)\ (?:\w+\ ){{0,3}}newsletters?\b|.{{0,80}}\bDOI:|https?://\S+$)
  | .*\bHide\ Caption\b | JUST\ WATCHED
    """,
    re.VERBOSE,
)
END_OF_STORY = re.compile(r"Share or comment on this article|(?:Related|More) (?:stories|articles)$", re.IGNORECASE)
HIGHLIGHTS = re.compile(rf"^Story highlights.{{0,600}}?(?=\({AGENCY}\))")
DATELINE = re.compile(
    rf"^(?:[A-Z][\w .,'/-]{{0,45}}?)?\({AGENCY}\) ?[-–—]* ?"
    r"|^[A-Z]{4}[A-Z ]{0,60}(?:, [A-Z][\w.]+)? [-–—]{1,2} (?=[A-Z])"
)
LINE_PREFIX = re.compile(r"^(?:Hide Caption \d+ of \d+ ?|[*•] |Follow @\w+ ?)")
CREDIT = re.compile(r" ?\((?:Image|Photo|Picture|Credit)s?(?::| by) [^()]*\)")
LONGEST_SITE_NAME = 80
SITE_NAME = re.compile(rf" (?:\| [^|]{{1,40}}|[-–—] (?:{AGENCY}|BBC \w+|The [A-Z]\w+(?: [A-Z]\w+){{0,2}}|\w+ Online))$")
# A standfirst has no full stop, and may end in its writer's name.
SIGNATURE = re.compile(
    r", (?:says|writes|finds|discovers|reports|argues|explains)(?: [A-Z][\w'’.-]*){1,2} (?P<surname>[A-Z][\w'’-]+)$"
)
SENTENCE_END = re.compile(r"""[.!?…]["'”’)]*$""")


def drop_boilerplate(lines: list[str]) -> list[str]:
    """The lines that belong to the story."""
    end = next((at for at, line in enumerate(lines) if at > 1 and END_OF_STORY.match(line)), len(lines))
    stripped = (CREDIT.sub("", LINE_PREFIX.sub("", DATELINE.sub("", line))) for line in lines[:end])
    kept = [line for line in stripped if line and not FURNITURE.match(line)]
    # What follows the last whole sentence is the headlines of other stories.
    last = max((at for at, line in enumerate(kept) if SENTENCE_END.search(line)), default=len(kept))
    story = kept[: last + 1]
    return [_unsigned(line, story) if at < 2 else line for at, line in enumerate(story)]


def _unsigned(line: str, story: list[str]) -> str:
    """Someone whom the story names again is a source, and not its writer."""
    signature = SIGNATURE.search(line)
    if not signature or sum(signature["surname"] in other for other in story) > 1:
        return line
    return line[: signature.start()]


def drop_site_name(title: str) -> str:
    """A page's title without the " | Section | Site" that ends it."""
    end = len(title)
    while match := SITE_NAME.search(title, max(end - LONGEST_SITE_NAME, 0), end):
        end = match.start()
    return title[:end].rstrip()
