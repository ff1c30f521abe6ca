from PySide6.QtCore import QPoint, QRect
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLineEdit

from keepsake.ui.window.navigation import page_titles


def test_a_notice_covers_no_search_box_tab_or_filter(unlocked):
    view = unlocked.view
    view.banner.hide()
    for name in page_titles():
        page = view.show_page(name)
        unlocked.rest()
        view.notices.say("Forgot 1 memory.", "Undo", lambda: None)
        covered = [
            control
            for kind in (QAbstractButton, QComboBox, QLineEdit)
            for control in page.findChildren(kind)
            if control.isVisible()
            and view.notices.geometry().intersects(
                QRect(control.mapTo(view, QPoint()), control.size())
            )
        ]
        assert covered == [], name
