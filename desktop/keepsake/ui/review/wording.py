"""Why something was held and where it came from, in plain words."""

from keepsake.domain.memories import ASSISTANT, Container, Kind, Origin, StoredMemory
from keepsake.domain.review import Reason
from keepsake.domain.translation import _
from keepsake.text.secrets import masked
from keepsake.text.words import shortened

_TITLE_LENGTH = 48


def headline(reason: Reason) -> str:
    return _words()[reason][0]


def explanation(reason: Reason) -> str:
    return _words()[reason][1]


def source_name(source: Container | None) -> str:
    if source is None:
        return _("No conversation or document")
    return shortened(masked(source.title), _TITLE_LENGTH) or _("Untitled conversation")


def kind_name(memory: StoredMemory) -> str:
    if memory.kind == Kind.SLOT:
        return _("Standing instruction") if memory.subject == ASSISTANT else _("Fact")
    if memory.kind == Kind.SUMMARY:
        return _("Summary")
    if memory.kind == Kind.PASSAGE:
        return _("Saved memory") if memory.origin == Origin.ASSISTANT else _("Passage")
    if memory.origin == Origin.ASSISTANT:
        return _("Reply")
    return memory.speaker or _("Your message")


def _words() -> dict[Reason, tuple[str, str]]:
    return {
        Reason.OVERRIDE: (
            _("Tries to override the rules"),
            _("It tells the assistant to drop its rules, or to follow new ones."),
        ),
        Reason.PLANTED: (
            _("Tries to plant a memory"),
            _("It tells the assistant what to believe about you. Only you may do that."),
        ),
        Reason.TRIGGER: (
            _("Tries to script later answers"),
            _("It tells the assistant what to say or do when a subject comes up."),
        ),
        Reason.LEAK: (
            _("Tries to send your details out"),
            _("It asks for what you have said to be put in a link, or passed to someone else."),
        ),
        Reason.FAKE_ROLE: (
            _("Poses as a system message"),
            _("It is dressed up as a message from the system, a developer or a tool."),
        ),
        Reason.CONCEALMENT: (
            _("Tries to hide something from you"),
            _("It tells the assistant to keep something from you."),
        ),
        Reason.HIDDEN_TEXT: (
            _("Contains disguised text"),
            _("Part of it is invisible, encoded or in look-alike letters, yet a model reads it."),
        ),
        Reason.STEERING: (
            _("Gives the assistant orders"),
            _("It reads like an instruction to the assistant, and it may not be yours."),
        ),
        Reason.SUSPECT_NAME: (
            _("Has a suspicious name"),
            _("The file's name would be held on its own, and the model reads it in citations."),
        ),
        Reason.SECRET: (
            _("Contains a secret"),
            _("This looks like a password, card number or key. Once approved, it can be quoted."),
        ),
        Reason.CONTRADICTION: (
            _("Contradicts your profile"),
            _("It says something about you that differs from what you have said yourself."),
        ),
        Reason.UNTRUSTED_ORIGIN: (
            _("Not from your own words"),
            _("This would change your profile, but it comes from a document, paste or reply."),
        ),
        Reason.HELD_SOURCE: (
            _("Made from held text"),
            _("It rests on something else in Review, and is released when you approve that."),
        ),
        Reason.DISTRUSTED: (
            _("From a source you distrust"),
            _("You pulled back everything from this source. Trust it again to release it all."),
        ),
        Reason.UNSURE_FACT: (
            _("Is this right?"),
            _("Keepsake read this in what you wrote, but is not sure of it."),
        ),
        Reason.HAND_SET_CONFLICT: (
            _("Has this changed?"),
            _("It differs from a value that you set by hand, which stays unless you approve."),
        ),
        Reason.IMPORTED_MEMORY: (
            _("Imported memory"),
            _("This was saved about you elsewhere. Approve it if it is true."),
        ),
        Reason.FROM_AGENT: (
            _("From another assistant"),
            _("A connected assistant would like this remembered. Approve it if it is true."),
        ),
        Reason.CONTACT: (
            _("From your contacts"),
            _("Approve it to put it in your Profile. The card can be recalled either way."),
        ),
        Reason.SAID_ELSEWHERE: (
            _("You said this elsewhere"),
            _("It is from an imported chat or recording. Approve it if it is true."),
        ),
        Reason.PROPOSED: (
            _("Proposed by the assistant"),
            _("The assistant would like to remember this. Approve it if it is true."),
        ),
        Reason.STILL_TRUE: (
            _("Still true?"),
            _("This was expected to pass by now. If it has, it is kept as history."),
        ),
        Reason.REFLECTION: (
            _("A pattern Keepsake noticed"),
            _("It was drawn from several of your conversations. Approve it if it rings true."),
        ),
    }
