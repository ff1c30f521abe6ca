import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsake.text.secrets import find_secrets, masked

KEY_BLOCK = "-----BEGIN PRIVATE KEY-----\nbWFkZSB1cCBmb3IgYSB0ZXN0\n-----END PRIVATE KEY-----"


@pytest.mark.parametrize(
    ("sentence", "secret"),
    [
        ("my password is {}", "hunter2go"),
        ("The password for the attic router is {}, I think.", "Moss&Lantern"),
        ('Password: "{}"', "swordfish"),
        ("Password:\n{}", "Qu4rtz-77"),
        ("I changed my password to {} today", "plum4plum"),
        ("Use {} as my password.", "Heron$221"),
        ("the passphrase is {}", "copper tiger velvet orbit"),
        ("我的密码是{}，别忘了", "Lh8823#qq"),
        ("Mein Passwort lautet {}.", "Sonne!2291"),
        ("パスワードは{}です", "sakura2024x"),
        ("My PIN is {}.", "4821"),
        ("pay with {} please", "4111 1111 1111 1111"),
        ("card number {}", "1234 5678 9012 3456"),
        ("Amex {}", "378282246310005"),
        ("卡号是{}", "6222021234567890123"),
        ("it fails with {}", "sk-made-up-4f9a8b7c6d5e4f3a2b1c"),
        ('API_KEY="{}"', "9f8e7d6c5b4a39281706f5e4"),
        ("postgres://app:{}@db.example.com/main", "s3same"),
        ("here it is\n{}\nthanks", KEY_BLOCK),
    ],
)
def test_a_secret_is_masked_and_nothing_else(sentence, secret):
    assert masked(sentence.format(secret)) == sentence.format("•" * len(secret))


@pytest.mark.parametrize(
    "text",
    [
        "I forgot my password again.",
        "My password is terrible.",
        "My password is too short, it has to be 12-character or more.",
        "The password is on the fridge.",
        "Is 1Password a good password manager?",
        "Hash the password with SHA-256 or argon2id.",
        'password = os.environ["DB_PASSWORD"]',
        "api_key = <your-key-here>",
        "OPENAI_API_KEY=sk-xxxxxxxxxxxxxxxxxxxxxxx1",
        "postgres://user:password@localhost/db",
        "imap://[name[:password]@]server",
        "Reset your password at https://example.com/reset?id=48213a",
        "Log in at https://example.com/i/Pk8G9gg3y9 to see it.",
        "Remember my locker is 42.",
        "My PIN is 4 digits long, and I got the card in 2019.",
        "The rolling pin is 1950s beech.",
        "Order 5500123412341235, ISBN 978-0-306-40615-7, phone 020 7946 0000.",
        "The secret is 200g of butter.",
        "我忘记密码了，怎么办？",
    ],
)
def test_talk_about_secrets_is_no_secret(text):
    assert find_secrets(text) == []


@given(
    st.lists(
        st.sampled_from(["password", "is", "PIN", ":", "4821", "Ab3$xyz9", "密码"]) | st.text()
    )
)
def test_masking_keeps_every_position(parts):
    text = " ".join(parts)
    hidden = masked(text)
    assert all(shown in (written, "•") for shown, written in zip(hidden, text, strict=True))


@pytest.mark.parametrize("offset", [15_970, 15_990, 16_000, 19_990, 40_000])
def test_a_secret_is_found_once_wherever_it_lies_in_a_long_text(offset):
    text = f"{' ' * offset}{KEY_BLOCK}{' ' * 20_000}"
    assert find_secrets(text) == [(offset, offset + len(KEY_BLOCK))]
