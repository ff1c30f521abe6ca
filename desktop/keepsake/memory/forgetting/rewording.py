"""Noting, as a text is reworded, where its earlier words live on. Forgetting follows the ids."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from keepsake.domain.forgetting import Part, Removal
from keepsake.domain.memories import StoredMemory, is_reply
from keepsake.memory.forgetting.repeats import Repeats
from keepsake.text.terms import content_words
from keepsake.text.words import words
from keepsake.vault.tables import erasures, lineage, memories
from keepsake.vault.tables.transaction import Transaction

_RARE = 5  # A word in more passages than this does not tell which of them is meant.
_MOST_HEIRS = 3  # A change early in a text moves the breaks between its passages.


def note_echoes(tx: Transaction, earlier: StoredMemory, heirs: Sequence[int], text: str) -> None:
    """Tie to `heirs`, whose words are now `text`, the replies that repeat a dropped word."""
    dropped = set(content_words(earlier.text)).difference(words(text))
    if dropped:
        # A reply may have had the word from a fact, and never have seen the message.
        facts = [each for each in lineage.derived_from(tx, [earlier.id]) if each.value]
        sought = [Removal(each, Part.CHOSEN) for each in (earlier, *facts)]
        repeats = Repeats(tx, sought, {each.memory.id for each in sought}).removals()
        replies = [
            each.memory.id
            for each in repeats
            if is_reply(each.memory) and not dropped.isdisjoint(words(" ".join(each.pieces)))
        ]
        lineage.add_echoes(tx, heirs, replies)


class Heirs:
    """Finds which of a document's passages have taken the place of an earlier one."""

    def __init__(self, passages: Iterable[tuple[int, str]]) -> None:
        """There must be one at least."""
        self._texts = dict(passages)
        self._having: dict[str, list[int]] = defaultdict(list)
        for passage_id, text in self._texts.items():
            for word in set(words(text)):
                self._having[word].append(passage_id)

    def inherit(self, tx: Transaction, earlier_ids: Sequence[int], renamed: bool) -> None:
        """Call it before those passages are erased."""
        for earlier in memories.get_many(tx, earlier_ids):
            heirs = self._of(earlier.text)
            erasures.pass_on(tx, earlier, heirs, renamed)
            lineage.add_echoes(tx, heirs, lineage.echoes_of(tx, [earlier.id]))
            if given := [reply.id for reply in lineage.replies_given(tx, [earlier.id])]:
                note_echoes(tx, earlier, heirs, " ".join(self._texts[heir] for heir in heirs))
                lineage.share_given(tx, given, heirs[0])

    def _of(self, text: str) -> list[int]:
        lists = (self._having.get(word, ()) for word in content_words(text))
        votes = Counter(each for having in lists if len(having) <= _RARE for each in having)
        ranked = votes.most_common(_MOST_HEIRS)
        best = [heir for heir, count in ranked if _MOST_HEIRS * count >= ranked[0][1]]
        return best or [next(iter(self._texts))]
