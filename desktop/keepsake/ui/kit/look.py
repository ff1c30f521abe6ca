"""Giving the application the language, text size and colours that the user chose."""

from PySide6.QtCore import QLibraryInfo, QLocale, Qt, QTranslator
from PySide6.QtWidgets import QApplication

from keepsake.domain.settings import Look, Theme
from keepsake.domain.translation import use_language
from keepsake.ui.kit import theme


def adopt(look: Look) -> None:
    """Widgets that exist already keep their words."""
    _speak(look.language or language_for(QLocale.system().uiLanguages()))
    theme.scale_text(look.text_percent / 100)
    paint(look)


def paint(look: Look) -> None:
    system_is_dark = QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    is_dark = system_is_dark if look.theme == Theme.SYSTEM else look.theme == Theme.DARK
    theme.apply(theme.DARK if is_dark else theme.LIGHT)


def language_for(preferred: list[str]) -> str:
    """The first of the system's languages that Keepsake has."""
    known = {"en": "en", "zh": "zh_CN"}
    codes = (tag.replace("_", "-").partition("-")[0] for tag in preferred)
    return next((known[code] for code in codes if code in known), "en")


def _speak(language: str) -> None:
    use_language(language)
    QLocale.setDefault(QLocale(language))  # Month names match the text.
    application = theme.application()
    qt_own = application.findChild(QTranslator) or QTranslator(application)
    application.removeTranslator(qt_own)
    folder = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
    if language != "en" and qt_own.load(f"qtbase_{language}", folder):
        application.installTranslator(qt_own)
