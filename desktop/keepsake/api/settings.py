"""Operations on the vault's settings, and on the models that it uses."""

from typing import Any

from keepsake.api.session import Operations
from keepsake.domain.errors import UnavailableError
from keepsake.domain.events import new_token
from keepsake.domain.models import STARTER_MODEL, EmbedderState, ModelInfo, ModelSettings
from keepsake.domain.offers import ModelSource, Survey
from keepsake.domain.settings import LearningSettings, LockSettings, UpkeepSettings
from keepsake.domain.translation import _
from keepsake.domain.work import Progress, in_background
from keepsake.memory.learning.permission import set_paused
from keepsake.models import setup
from keepsake.models.embedder import embedder_is_fetched, fetch_embedder
from keepsake.vault.tables import settings


class Settings(Operations):
    def locking(self) -> LockSettings:
        return self._database.read(settings.load, LockSettings)

    def change_locking(self, **values: Any) -> LockSettings:
        return self._database.write(settings.change, LockSettings, **values)

    def learning(self) -> LearningSettings:
        return self._database.read(settings.load, LearningSettings)

    def pause_learning(self, paused: bool) -> None:
        self._database.write(set_paused, paused)

    def never_learn(self, entries: tuple[str, ...]) -> None:
        self._database.write(settings.change, LearningSettings, never=entries)

    def read_again(self) -> int:
        """Have the chat model read the user's messages afresh. Gives how many there are."""
        return self._parts.learning.read_again()

    def decline_reading(self) -> None:
        self._database.write(settings.change, LearningSettings, unread=False)

    def upkeep(self) -> UpkeepSettings:
        return self._parts.upkeep.settings()

    def change_upkeep(self, **values: Any) -> UpkeepSettings:
        return self._parts.upkeep.change_settings(**values)


class Models(Operations):
    def settings(self) -> ModelSettings:
        return self._parts.model_settings()

    def change(self, **values: Any) -> None:
        self._database.write(settings.change, ModelSettings, **values)

    def switch_tools(self, model: str, on: bool) -> None:
        self.change(tools={**self.settings().tools, model: on})

    def installed(self) -> list[str]:
        """Asking may start Ollama."""
        return self._parts.model.installed_models()

    def choose_if_obvious(self) -> str | None:
        """A vault with no choice yet takes the only model there is, or else the starter."""
        if self.settings().model:
            return None
        installed = self.installed()
        starters = [name for name in installed if name.partition(":")[0] == STARTER_MODEL]
        candidates = installed if len(installed) == 1 else starters
        if not installed:
            raise UnavailableError("Ollama has no chat model. Run `keepsake setup --starter`.")
        if not candidates:
            raise UnavailableError(f"Choose a model with --model: {', '.join(installed)}.")
        self.change(model=candidates[0])
        return candidates[0]

    def survey(self) -> Survey:
        return setup.survey(self.settings())

    def obtain(self, source: ModelSource | None, token: str) -> None:
        """Fetch what is missing of the embedder, Ollama and the model, and choose that model."""
        with self._caller.running(token) as control:
            if name := setup.obtain(source, self.settings(), *control):
                self.change(model=name)

    def describe(self) -> ModelInfo | None:
        return self._parts.model.describe()

    def try_model(self) -> None:
        with self._caller.running(new_token()) as (_progress, cancel), in_background():
            self._parts.chat.examiner.try_again(cancel)

    def embedder(self) -> EmbedderState:
        name = self._parts.recall.embedder_name()
        return EmbedderState(name, embedder_is_fetched(name), *self._parts.recall.coverage())

    def switch_embedder(self, name: str, token: str) -> None:
        with self._caller.running(token) as (on_progress, cancel):
            fetch_embedder(name, on_progress, cancel)
            on_progress(Progress(_("Trying the search model…")))
            self._parts.recall.switch_embedder(name, cancel)
