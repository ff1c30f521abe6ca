"""The jobs that learn facts from messages."""

from collections.abc import Sequence

from keepsake.domain.jobs import Job, JobKind, Priority
from keepsake.domain.memories import StoredMemory
from keepsake.domain.models import ChatModel, Embedder
from keepsake.domain.work import Cancellation
from keepsake.memory.learning import assimilation, eligibility, statements
from keepsake.memory.learning.claim import Certainty, Claim
from keepsake.memory.runner import Step
from keepsake.vault import memories
from keepsake.vault.database import Database
from keepsake.vault.transaction import Transaction


class Learning:
    def __init__(self, database: Database, embedder: Embedder, model: ChatModel) -> None:
        self._database = database
        self.steps = [Step(JobKind.LEARN, self._learn, batch=32)]

    def propose(self, subject: str, slot: str, value: str, message_id: int) -> StoredMemory | None:
        message = self._database.read(memories.get, message_id)
        for claim in statements.claims(message.text):
            if claim.value == value:
                return self._database.write(assimilation.learn, claim, message)
        return None

    def _learn(self, batch: Sequence[Job], cancel: Cancellation) -> None:
        for message in self._database.read(memories.get_many, [job.target for job in batch]):
            found = statements.read(message.text, message.pasted, message.at.date()).claims
            if kept := [claim for claim in found if claim.certainty != Certainty.DOUBTFUL]:
                self._database.write(_commit, message, kept, batch[0].priority)


def _commit(tx: Transaction, seen: StoredMemory, claims: list[Claim], priority: Priority) -> None:
    for message in memories.unchanged(tx, [seen]):
        if eligibility.may_teach(tx, message):
            for claim in claims:
                assimilation.learn(tx, claim, message, priority)
