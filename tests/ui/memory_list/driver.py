"""Uses a page of memories as a person would: by mouse and keyboard."""

from PySide6.QtCore import QCoreApplication, QEvent, Qt

from keepsake.ui.memory_list.forms import Form
from keepsake.ui.memory_list.rows import Heading, Row

LEFT = Qt.MouseButton.LeftButton
CTRL = Qt.KeyboardModifier.ControlModifier
PLAIN = Qt.KeyboardModifier.NoModifier
PATIENCE_MS = 30_000


def shown(qtbot, widget, size=(1080, 900)):
    """Shows a widget as the active window, so that focus and shortcuts work."""
    qtbot.addWidget(widget)
    widget.resize(*size)
    with qtbot.waitActive(widget):
        widget.show()
        widget.activateWindow()
    return widget


def settle(qtbot, view):
    """Waits until a page or pane has caught up with the vault, and has been painted."""

    def quiet():
        if view.busy:
            return False
        # Qt shows a widget that joins a visible layout only by a queued call.
        QCoreApplication.sendPostedEvents(None, QEvent.Type.MetaCall)
        QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        view.grab()  # Painting is what asks for rows.
        return not view.busy

    qtbot.waitUntil(quiet, timeout=PATIENCE_MS)


def items(page):
    return [page.list.rows.item(position) for position in range(len(page.list.outline.keys))]


def texts(page):
    return [item.text for item in items(page) if isinstance(item, Row)]


def sections(page):
    """The text of the rows under each heading."""
    found = {}
    for item in items(page):
        if isinstance(item, Heading):
            rows = found[item.title] = []
        elif item:
            rows.append(item.text)
    return found


def highlighted(row):
    return [span.of(row.text) for span in row.marks]


def search(qtbot, page, text):
    page.search.setFocus()
    page.search.selectAll()
    if text.isascii() and text:
        qtbot.keyClicks(page.search, text)
    else:
        page.search.setText(text)
    settle(qtbot, page)


def click_row(qtbot, page, key, modifier=PLAIN):
    """`key` is a memory's id, or a heading's key."""
    page.list.scrollTo(page.list.rows.index(page.list.outline.position(key)))
    settle(qtbot, page)
    qtbot.mouseClick(page.list.viewport(), LEFT, modifier, page.list.rect_of(key).center())
    settle(qtbot, page)


def click_heading(qtbot, page, title):
    headings = page.list.outline.headings
    click_row(qtbot, page, next(key for key in headings if headings[key].title == title))


def select(qtbot, page, first, *others):
    click_row(qtbot, page, first)
    for other in others:
        click_row(qtbot, page, other, CTRL)


def press(qtbot, view, button):
    assert button.isVisible()
    assert button.isEnabled()
    qtbot.mouseClick(button, LEFT)
    settle(qtbot, view)


def act(qtbot, page, action):
    """Clicks the button of one of `page.bar`'s actions."""
    press(qtbot, page, page.bar.button(action))


def key(qtbot, view, pressed, modifier=PLAIN):
    qtbot.keyClick(view.window().focusWidget(), pressed, modifier)
    settle(qtbot, view)


def choose_tab(qtbot, view, tabs, text):
    index = [tabs.tabText(index) for index in range(tabs.count())].index(text)
    qtbot.mouseClick(tabs, LEFT, pos=tabs.tabRect(index).center())
    settle(qtbot, view)


def open_form(view):
    [form] = [form for form in view.findChildren(Form) if form.isVisible()]
    return form


def submit(qtbot, view):
    """Saves the open dialog, and gives the focus back to the window as a desktop would."""
    press(qtbot, view, open_form(view).save_button)
    view.window().activateWindow()
    qtbot.waitUntil(view.window().isActiveWindow)
    settle(qtbot, view)


def undo(qtbot, view, workspace):
    assert workspace.undo.canUndo()
    workspace.undo.undo()
    settle(qtbot, view)


def redo(qtbot, view, workspace):
    assert workspace.undo.canRedo()
    workspace.undo.redo()
    settle(qtbot, view)
