import subprocess
import sys
import unicodedata

import pytest

from goldlist.text import language

COMMON = {
    "en": [
        "",
        "refund",
        "OAuth2 scopes 401",
        "ＡＰＩ ｋｅｙ",
        "What’s the café’s refund policy?",
        "What does 退款 mean?",
        "Who is 李白?",
        "Flights from Los Angeles to Las Vegas",
        "Use `die(mit, der, und)` to stop the worker. 🎉",
    ],
    "zh": [
        "退款",
        "FastAPI OAuth2 JWT token 怎么用",
        "如何在 Docker Compose 中设置 environment variables？",
        "kubectl apply -f deploy.yaml 报错",
        "设置 `allow_origins=[a, b, c, d, e, f, g, h, i, j, k, l]`",
        "《The Lord of the Rings》的作者是谁？",
        "日本语ない是什么意思",
        "初音ミク是由哪家公司开发的虚拟歌手？",
    ],
    "ja": ["返金はいつですか", "東京に住む", "名前,年齢,住所"],
    "ko": ["환불은 어떻게 하나요?"],
}


@pytest.mark.parametrize(("code", "text"), [(code, text) for code in COMMON for text in COMMON[code]])
def test_short_and_technical_text(code, text):
    assert language(text) == code


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("de", "Wie kann ich mein Passwort zurücksetzen?"),
        ("de", "Wo ist meine Rechnung?"),
        ("fr", "Comment puis-je annuler mon abonnement ?"),
        ("es", "¿Cuál es la política de devoluciones?"),
        ("ru", "Как вернуть деньги за заказ?"),
    ],
)
def test_other_languages(code, text):
    """ragas#744: German text must not be taken for English."""
    assert language(text) == code


@pytest.mark.parametrize("text", ["MIT license?", "résumé upload failed", "Pokémon sync", "ET timezone"])
def test_a_name_or_loan_word_does_not_make_english_foreign(text):
    assert language(text) == "en"


def test_common_cases_load_no_model():
    texts = [text for group in COMMON.values() for text in group]
    script = (
        f"import sys, goldlist.text as t; [*map(t.language, {texts!a})]; print('py3langid' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"


def test_accents_that_are_stored_apart_change_nothing():
    assert language(unicodedata.normalize("NFD", "Jak můžu změnit své heslo?")) == "cs"
