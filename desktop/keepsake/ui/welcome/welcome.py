"""The first screen of the first run."""

from collections.abc import Callable

from keepsake.domain.translation import _
from keepsake.ui.kit.widgets import button, column, label, row
from keepsake.ui.welcome.screen import Screen


class Welcome(Screen):
    def __init__(
        self, create: Callable[[], None], choose: Callable[[], None], sample: Callable[[], None]
    ) -> None:
        super().__init__()
        self.create_button = button(_("Create my vault"), create, "primary")
        self.sample_button = button(_("Look around a sample"), sample)
        self.open_button = button(_("Open a vault that I already have…"), choose, "link")
        self.arrange(
            _("Welcome to Keepsake"),
            label(_("An assistant that remembers you, on your own computer."), "heading"),
            label(
                _(
                    "What you tell it is kept in one encrypted file, your vault. You can read, "
                    "correct and erase every memory in it, and nothing is sent anywhere."
                ),
                "muted",
            ),
            actions=column(
                row(self.create_button, self.sample_button, None), row(self.open_button, None)
            ),
        )
        self.setFocusProxy(self.create_button)
