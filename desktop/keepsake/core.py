"""Wires the parts of an open vault together."""

import threading
from contextlib import suppress
from dataclasses import replace

from keepsake.chat.service import Chat
from keepsake.domain.errors import KeepsakeError
from keepsake.domain.models import DEFAULT_EMBEDDER, ModelSettings
from keepsake.domain.work import Cancellation
from keepsake.importing.importer import Importer
from keepsake.importing.parsing import stop_idle_parsers
from keepsake.memory import pipeline
from keepsake.memory.agenda.noting import Noting
from keepsake.memory.curation import Curation
from keepsake.memory.forgetting.service import Forgetting
from keepsake.memory.learning.service import Learning
from keepsake.memory.perceiving import Perceiving
from keepsake.memory.profile import people
from keepsake.memory.recall.service import Recall
from keepsake.memory.runner import JobRunner
from keepsake.memory.screening.review import Review
from keepsake.memory.screening.service import Screening
from keepsake.memory.sharing.allowance import Gate
from keepsake.memory.sharing.service import Sharing
from keepsake.memory.upkeep.service import Upkeep
from keepsake.models import senses
from keepsake.models.embedder import clear_embedding_caches, load_embedder
from keepsake.models.ollama.chat_model import OllamaChatModel
from keepsake.vault.database import Database
from keepsake.vault.safekeeping import Safekeeping
from keepsake.vault.tables import settings


class Parts:
    """Everything that works on one open vault. Clients reach it only through `api`."""

    def __init__(
        self,
        database: Database,
        passphrase: str,
        model: str | None = None,
        ollama_host: str | None = None,
    ) -> None:
        self.database = database
        self._stopped = self._closed = False
        self._putting_away = threading.Lock()
        self._overrides = (model, ollama_host)
        # The classifiers were trained on this embedder, whichever one indexes the vault.
        self.embedder = load_embedder(DEFAULT_EMBEDDER)
        self.model = OllamaChatModel(self.model_settings)
        self.recall = Recall(database, load_embedder, people.other_names)
        self.screening = Screening(database, self.embedder)
        self.learning = Learning(database, self.embedder, self.model, self.model_settings)
        self.upkeep = Upkeep(database, self.embedder, self.model)
        self.review = Review(database, self.embedder)
        self.curation = Curation(database)
        self.safekeeping = Safekeeping(database, passphrase)
        self.forgetting = Forgetting(database, self.safekeeping)
        self.importer = Importer(database)
        self.chat = Chat(
            database,
            self.recall,
            self.embedder,
            self.model,
            self.model.trials,
            self.learning,
            self._before_reply,
        )
        self.learning.aside = self.chat.aside
        self.sharing = Sharing(database, self.recall, Gate(database, self.recall, self.embedder))
        self.perceiving = Perceiving(database, self.model)
        noting = Noting(database, self.embedder)
        self.jobs = JobRunner(
            database,
            pipeline.steps(
                database,
                self.recall,
                self.screening,
                noting,
                self.learning,
                self.upkeep,
                self.perceiving,
            ),
            first_chores=[
                self.forgetting.scrub_if_needed,
                self.safekeeping.keep_safe,
                self.learning.expire,
                self.chat.examiner.try_if_new,
            ],
            last_chores=[
                self.recall.tidy,
                *self.upkeep.chores,
                self.chat.tidy_and_warm,
                self.forgetting.scrub_if_needed,
                self.safekeeping.keep_safe,
            ],
        )

    def model_settings(self) -> ModelSettings:
        saved = self.database.read(settings.load, ModelSettings)
        model, host = self._overrides
        if host:  # A program that names a host has chosen it.
            saved = replace(saved, ollama_host=host, remote_consent=host)
        return replace(saved, model=model or saved.model)

    def close(self, clear_models: bool = False) -> None:
        try:
            self.stop(clear_models)
        finally:
            self.put_away(Cancellation())

    def stop(self, clear_models: bool = False) -> None:
        """`clear_models` also takes the vault's text out of Ollama's and the embedder's caches."""
        if self._stopped:
            return
        self._stopped = True
        try:
            self.chat.close()
            self.jobs.stop()
        finally:
            self.database.admit_only()
            self.model.close()  # First, or a load that is under way would undo the unloading.
            if clear_models:
                clear_embedding_caches()
                stop_idle_parsers()
                senses.stop_all()
                with suppress(KeepsakeError):
                    self.model.unload()
            self.recall.close()

    def put_away(self, cancel: Cancellation) -> None:
        """Scrub, back up and close the file. What a cancel leaves undone is due next time."""
        with self._putting_away:
            if self._closed:
                return
            self._closed = True
            self.database.admit_only(threading.current_thread())
            try:
                self.forgetting.scrub_if_needed(cancel)
                self.safekeeping.close(cancel)
            finally:
                self.database.close()

    def _before_reply(self) -> None:
        self.jobs.user_is_active()
        self.jobs.catch_up()


def assemble(
    database: Database, passphrase: str, model: str | None = None, ollama_host: str | None = None
) -> Parts:
    """The parts over `database`, which is closed again if they cannot be made."""
    try:
        return Parts(database, passphrase, model, ollama_host)
    except BaseException:
        database.close()
        raise
