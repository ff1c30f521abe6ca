import pytest

from keepsake.ui.chat.page import ChatPage
from tests.chat.talk import store_talk
from tests.ui.chat.driver import ChatDriver


@pytest.fixture
def open_chat(qtbot):
    def open_on(workspace):
        page = ChatPage(workspace)
        qtbot.addWidget(page)
        page.resize(1080, 660)
        page.show()
        return ChatDriver(qtbot, page)

    return open_on


@pytest.fixture
def chat(open_chat, workspace):
    return open_chat(workspace)


@pytest.fixture
def long_conversation(parts):
    return parts.database.write(store_talk, 2000)
