from PySide6.QtCore import QPoint, QRect

from keepsake.ui.window.navigation import page_titles


def place(widget):
    return QRect(widget.mapTo(widget.window(), QPoint()), widget.size())


def test_a_notice_covers_nothing_and_moves_nothing(unlocked):
    view = unlocked.view
    others = (view, view.status.model, view.status.work, view.status.locality)
    for name in page_titles():
        view.show_page(name)
        view.notices.hide()
        unlocked.rest()
        before = place(view)
        view.notices.say("Forgot 1 memory.", "Undo", lambda: None)
        unlocked.qtbot.wait(1)
        assert view.notices.action.isVisible()
        assert place(view) == before
        assert not any(place(view.notices).intersects(place(other)) for other in others)


def test_a_long_notice_is_shown_whole_and_gives_its_room_back(unlocked):
    view = unlocked.view
    before, message = place(view), view.notices.message
    view.notices.say("Exported to a folder with a very long name. " * 8)
    unlocked.wait(lambda: message.height() >= message.heightForWidth(message.width()) > 30)
    view.notices.hide()
    unlocked.wait(lambda: place(view) == before)
