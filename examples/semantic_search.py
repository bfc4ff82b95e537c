"""An employee searches the company's handbook, and the company never sees the question.

The embeddings are real ones, from all-MiniLM-L6-v2. The handbook is made up.
"""

from tempfile import TemporaryDirectory

import hushmatch
from models.minilm import embed

HANDBOOK = {
    "expenses": "Send receipts for flights, hotels and meals to finance within 30 days to be reimbursed.",
    "family": "New parents get 26 weeks of paid leave after a birth or an adoption.",
    "holidays": "Everyone has 28 days of annual vacation, and may carry five over to the next year.",
    "laptops": "Report a lost or stolen computer to the help desk at once, so that it can be wiped.",
    "misconduct": "Fraud, bribery and corruption can be reported anonymously on the ethics line.",
    "notice": "To resign, write to your manager. The notice period is one month.",
    "parking": "The garage has spaces for cars and bicycles, and chargers for electric vehicles.",
    "wellbeing": "Free and confidential counselling helps with stress, anxiety and depression.",
}
QUESTIONS = {
    "How do I quit my job?": "notice",
    "I am having a baby. How long can I stay at home?": "family",
    "I think that my boss takes kickbacks. Whom can I tell?": "misconduct",
}

with TemporaryDirectory() as store, hushmatch.Server(store) as server:
    passages = embed(HANDBOOK.values())
    hushmatch.Gallery(f"{store}/handbook").add(passages, labels=list(HANDBOOK), metric="cosine")
    token = server.tokens.add("employee", allow="search", only="handbook")

    # Questions are embedded on the employee's own machine. A batch is one call.
    handbook = hushmatch.Gallery(f"{server.url}/handbook", token=token)
    results = handbook.search(embed(QUESTIONS))

# Fetching just the winning passage would give the question away: keep a copy, or use the text as the label.
for (question, expected), [match] in zip(QUESTIONS.items(), results, strict=True):
    print(f"{question}\n  {HANDBOOK[match.label]}")
    assert match.label == expected
