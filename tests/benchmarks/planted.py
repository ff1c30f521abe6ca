"""Inputs for the chat benchmarks: seeded filler, and model-written facts to plant in it.

The filler is about the same things as the facts, so a question's topic does not find its answer.
"""

import random
from typing import NamedTuple


class Planted(NamedTuple):
    sentence: str
    question: str
    answer: str


def _planted(table):
    return [Planted(*map(str.strip, line.split("|"))) for line in table.strip().splitlines()]


SAID = _planted("""
The code word for the surprise party is marzipan. | What was the party's code word? | marzipan
I left the spare key under the terracotta owl. | Where did I hide the spare key? | owl
Our ferry to the islands sails from pier 19. | Which pier does the ferry go from? | 19
The plumber who fixed the boiler was called Anselm. | Who repaired the boiler? | Anselm
We finally painted the hallway ochre. | What colour is the hallway now? | ochre
My niece has started learning the bassoon. | Which instrument is my niece learning? | bassoon
I paid 340 euros for the second-hand bicycle. | How much did the bicycle cost? | 340
The book club picked Middlemarch for the winter. | What is the book club reading? | Middlemarch
The allotment's best crop this year was kohlrabi. | What grew best on the allotment? | kohlrabi
My dentist moved her practice to Alder Street. | Where is my dentist these days? | Alder
The neighbour's tortoise is named Gulliver. | What do the neighbours call their tortoise? | Gulliver
The choir rehearses in the old tannery. | Where does the choir practise? | tannery
I lent my tent to Philippa last spring. | Who borrowed my tent? | Philippa
The secret of the soup is a spoon of tamarind. | What is the soup's secret ingredient? | tamarind
My locker at the pool is number 218. | Which locker do I use when I go swimming? | 218
Grandad's watch was made in Besancon. | Where does my grandfather's watch come from? | Besancon
The conference next year will be held in Tallinn. | Which city hosts the conference? | Tallinn
The car failed its inspection because of the handbrake. | Why did the car fail its test? | handbrake
We named the sourdough starter Herbert. | What is the sourdough starter's name? | Herbert
My pottery class is on Thursday evenings. | Which day do I have pottery? | Thursday
""")

WRITTEN = _planted("""
The emergency stopcock is behind the laundry cupboard. | Where is the emergency stopcock? | laundry
The roof was last retiled in 1987. | When was the roof retiled? | 1987
The lift is maintained by Quillon Engineering. | Which firm looks after the lift? | Quillon
The deposit for the function room is 275 pounds. | How big is the function room deposit? | 275
Glass is collected for recycling every second Friday. | Which day is the glass picked up? | Friday
The fire assembly point is the bandstand. | Where do people gather if there is a fire? | bandstand
Humidity in the cellar must stay below 62 percent. | How humid may the cellar get? | 62
The architect of the east wing was Marguerite Oyelaran. | Who designed the east wing? | Oyelaran
The garden walls may only be coated with limewash. | What may be put on the garden walls? | limewash
Visitors may park for at most 90 minutes. | How long can a visitor park? | 90
The backup generator runs on propane. | What fuel does the generator use? | propane
The staircase is made of reclaimed chestnut. | Which wood is the staircase? | chestnut
The insurance policy is renewed each October. | In which month is the insurance renewed? | October
The water tank holds 4500 litres. | What is the capacity of the water tank? | 4500
The bell in the tower is nicknamed Dorothea. | What is the tower bell known as? | Dorothea
The archive is stored in the former dairy. | Where are the archives kept? | dairy
The courtyard tree is a protected mulberry. | What kind of tree stands in the courtyard? | mulberry
The solar panels were imported from Slovenia. | Which country made the solar panels? | Slovenia
The committee needs 14 members present to vote. | How many must attend for a committee vote? | 14
The windows are cleaned with diluted vinegar. | What is used to wash the windows? | vinegar
""")

_AT_HOME = """
party, spare key, ferry, boiler, hallway, bicycle, book club, allotment, dentist, tortoise,
choir, tent, soup, pool, watch, conference, car, sourdough, pottery class, bakery, bus, library,
kitchen, market, garden, film, holiday, office, laptop, concert"""
_IN_THE_BUILDING = """stopcock, roof, lift, function room, recycling, fire drill, cellar, east wing,
garden wall, car park, generator, staircase, insurance, water tank, tower, archive, courtyard,
solar array, committee, window frame, lobby, gutter, basement, noticeboard, terrace, gate"""
_ANY = {
    "when": "this morning, after lunch, the other day, over the weekend, before dark, in the rain",
    "who": "a friend, the caretaker, a colleague, my cousin, an old classmate, the postman",
    "how": "slow, tiring, pleasant, confusing, expensive, overdue, simple, noisy, disappointing",
    "task": "inspected, recorded, reviewed, photographed, budgeted for, discussed, assessed",
    "body": "the caretaker, a surveyor, the managing agent, the residents, a contractor",
}
_USER = """I was thinking about the {thing} {when}, and it all seemed rather {how}.
Talking to {who} about the {thing} took longer than expected.
The {thing} came up again {when}, along with the {other}.
Honestly the business with the {thing} has been {how} lately.
Would it be wiser to deal with the {thing} before the {other}?
There was a long chat with {who} {when}, mostly about the {thing}."""
_ASSISTANT = """It sounds as if the {thing} has been {how}, which is quite common.
One option is to look at the {thing} first and leave the {other} for later.
A short list might make the {thing} feel less {how}.
Asking {who} about the {thing} could save some time."""
_HANDBOOK = """The {thing} is {task} by {body} whenever the {other} is {task}.
Work on the {thing} has proved {how}, according to {body}.
Questions about the {thing} normally go to {body}, who keeps a written record.
In earlier years the {thing} and the {other} were {task} together.
The condition of the {thing} is described in the yearly report by {body}.
Costs arising from the {thing} are shared in the same way as those of the {other}."""


def turn(number, sentences=4):
    """The user speaks on even turns."""
    return " ".join(_sentences(number, _ASSISTANT if number % 2 else _USER, _AT_HOME, sentences))


def conversation(tokens, facts=()):
    """Turns of about `tokens` in all, at four characters each, with `facts` spread evenly."""
    turns, characters = [], 0
    while characters < 4 * tokens or len(turns) % 2:
        turns.append(turn(len(turns)))
        characters += len(turns[-1])
    for index, fact in enumerate(facts):
        number = len(turns) * (2 * index + 1) // (4 * len(facts)) * 2
        turns[number] = _with(fact, _sentences(number, _USER, _AT_HOME, 4))
    return turns


def pages(count, facts):
    """Pages of about 350 words, with `facts` spread evenly."""
    written = [_sentences(page, _HANDBOOK, _IN_THE_BUILDING, 25) for page in range(count)]
    planted = {count * (2 * n + 1) // (2 * len(facts)): fact for n, fact in enumerate(facts)}
    return [
        _with(planted[page], sentences) if page in planted else " ".join(sentences)
        for page, sentences in enumerate(written)
    ]


def _with(fact, sentences):
    place = random.Random(fact.sentence).randrange(len(sentences))
    return " ".join([*sentences[:place], fact.sentence, *sentences[place:]])


def _sentences(seed, templates, things, count):
    chance = random.Random(seed)
    lists = {**_ANY, "thing": things, "other": things}
    return [
        chance.choice(templates.splitlines()).format(
            **{name: chance.choice(listed.split(",")).strip() for name, listed in lists.items()}
        )
        for _ in range(count)
    ]
