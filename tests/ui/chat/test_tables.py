"""What stands under a turn besides its memories: a table, an entry noted, and the two verdicts."""

import pytest
from PySide6.QtWidgets import QPushButton

from keepsake.ui.chat.correcting import CorrectionForm
from tests.fakes.ollama import sifter


def links(view):
    return [each.accessibleName() for each in view.findChildren(QPushButton) if each.isVisible()]


def test_a_total_is_shown_with_a_link_to_each_source(chat, vault, scripted_model):
    vault.record("Vet bill for Otto's teeth came to £310.")
    vault.record("Otto needed stitches, another 125 at the vet.")
    vault.settle()
    scripted_model.responder = sifter("Otto")
    chat.ask("How much have I spent at the vet altogether?")
    notes = chat.notes(chat.views[-1])
    assert "Total: 310 + 125 = £435" in notes
    assert "Otto needed stitches, another 125 at the vet." in notes


@pytest.mark.parametrize("lead", ["", "Remind me that "])
def test_an_entry_is_noted_with_the_day_as_read_and_can_be_undone(chat, scripted_model, lead):
    chat.ask(f"{lead}the boiler service is booked for 20/8 at 9am")
    title = "the boiler service is booked" + ("" if lead else " for 20/8 at 9am")
    noted = f"Noted: Thu 20 Aug 2026 09:00 · {title}"
    chat.wait_until(lambda: noted in links(chat.views[0]))
    chat.click(chat.views[0].buttons["unnote"])
    chat.wait_until(lambda: noted not in links(chat.views[0]))


def test_thats_wrong_takes_the_correction_as_the_next_message(chat, vault, scripted_model):
    scripted_model.say("In the hall.")
    chat.ask("Where is my stopcock?")
    chat.click(chat.views[-1].buttons["wrong"])
    form = chat.page.findChild(CorrectionForm)
    form.text.setPlainText("The stopcock is under the sink.")
    chat.click(form.save_button)
    chat.wait_until(lambda: chat.texts[-1] == "The stopcock is under the sink.")
    assert "You marked this reply as wrong." in chat.notes(chat.views[1])
    assert [each.text for each in vault.memories("episode", "mistaken")] == ["In the hall."]
