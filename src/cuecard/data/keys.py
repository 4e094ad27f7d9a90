"""The forms of API keys and private keys."""

# (text that every such key has, in lower case; the key, with its random part as a group)
FORMS = (
    ("akia", r"\bAKIA([A-Z0-9]{16})\b"),
    *((f"gh{kind}_", rf"\bgh{kind}_([A-Za-z0-9]{{30,}})") for kind in "posu"),
    ("github_pat_", r"\bgithub_pat_(\w{30,})"),
    ("glpat-", r"\bglpat-([\w-]{20,})"),
    ("sk-", r"\bsk-((?:[\w-]{0,40}?)[A-Za-z0-9]{20}[\w-]*)"),
    ("k_live_", r"\b[sr]k_live_(\w{16,})"),
    ("xox", r"\bxox[bpas]-(\d{6}[\w-]{10,})"),
    ("aiza", r"\bAIza([\w-]{35})"),
    ("npm_", r"\bnpm_([A-Za-z0-9]{36})\b"),
    ("hf_", r"\bhf_([A-Za-z0-9]{34})\b"),
    (
        "private key-----",
        r"BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?:\\[rn]|[\s\"'+])+([A-Za-z0-9+/]{40,})",
    ),
    *(
        (name, rf"(?i){name}[\"']?\s*[:=]\s*[\"'](?=[a-z+/]*\d)([A-Za-z0-9+/]{{24,}})=*[\"']")
        for name in ("api_key", "apikey", "secret_key", "access_key", "client_secret")
    ),
)
MADE_UP_WORDS = (
    "example sample fake dummy placeholder redacted changeme secret your notreal invalid xxxx"
    " deadbeef testkey testtoken"
).split()
