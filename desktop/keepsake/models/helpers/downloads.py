"""Running a download in a helper, so that Cancel works even while the network hangs."""

from typing import Any

from keepsake.domain.errors import UnavailableError
from keepsake.domain.translation import _
from keepsake.domain.work import Cancellation, OnProgress, Progress
from keepsake.models.helpers.process import Helper, HelperError


def download(
    role: str, step: str, on_progress: OnProgress, cancel: Cancellation, **request: Any
) -> None:
    cancel.check()
    on_progress(Progress(step))
    helper = Helper(role)
    try:
        with cancel.waking(helper.kill):
            helper.send(**request)
            while True:
                report = helper.receive()
                on_progress(Progress(step, report["done"], report["total"]))
                if report.get("finished"):
                    return
    except HelperError as error:
        cancel.check()
        message = _(
            "The download failed ({reason}). Check the name, your connection and your free disk "
            "space, then try again."
        )
        raise UnavailableError(message.format(reason=error.reason)) from error
    finally:
        helper.close()
