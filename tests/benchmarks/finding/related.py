"""How often a Related link is right. XQuAD's paragraphs are related if they share an article."""

from tests.benchmarks.bench import show
from tests.benchmarks.finding.recall import paragraphs


def measure(bench, label, languages, keep):
    rig, articles = bench.rig(), {}
    texts = {language: paragraphs(bench, language) for language in languages}
    for number in filter(keep, range(len(texts[languages[0]]))):
        article, one = texts[languages[number % len(languages)]][number]
        rig.write(f"{number}.md", one["context"])
        articles[f"{number}.md"] = article
    rig.once()
    links = [
        (path, one.path) for path in articles for one in rig.agent.index.related_to(path).notes
    ]
    rig.restart()
    right = sum(articles[one] == articles[other] for one, other in links)
    linked = len({path for path, _ in links})
    show(
        label,
        f"{right} of {len(links)}",
        f"links right; {linked} of {len(articles)} notes have one",
    )


def run(bench):
    for way, names in (("meaning", {}), ("keywords", {"embedding_model": "none"})):
        with bench.models(reranker_model="none", **names):
            measure(bench, f"by {way}, English", ["en"], lambda _: True)
            measure(bench, f"by {way}, half in Spanish", ["en", "es"], lambda _: True)
            measure(bench, f"by {way}, one note of each article", ["en"], lambda n: n % 5 == 0)
