"""What someone takes at present. From the history, a small model brings back old doses."""

from datetime import date

from keepsake.domain.memories import ME, StoredMemory, is_current_fact
from keepsake.memory.profile import people, timeline
from keepsake.text import dates, relations
from keepsake.text.languages import has_cue
from keepsake.text.names import names
from keepsake.vault.tables import facts
from keepsake.vault.tables.transaction import Transaction


def asked_about(tx: Transaction, question: str, today: date) -> list[StoredMemory]:
    """Nothing unless the question speaks of one person's medicines, and not of their past."""
    if (
        not has_cue("medicines", question)
        or has_cue("past", question)
        or has_cue("changes", question)
        or any(each.last < today for each in dates.periods(question, today))
    ):
        return []
    subjects = [person.subject for person in people.in_text(tx, question)]
    if not (subjects or relations.words_in(question) or names(question)):
        if has_cue("third", question, "person"):  # A carer has one patient, as a rule.
            subjects = list({fact.subject or ME for fact in facts.current_medication(tx)} - {ME})
        elif has_cue("personal", question):
            subjects = [ME]
    found = [
        list(filter(is_current_fact, timeline.neighbours(tx, subject, "medication")))
        for subject in subjects
    ]
    taking = list(filter(None, found))
    return taking[0] if len(taking) == 1 else []
