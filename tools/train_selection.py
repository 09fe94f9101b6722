"""Train the classifier that tells a page's main content from the rest.

    pip install lightgbm scikit-learn
    python -m tools.train_selection --data FOLDER

It learns from the pages of `web/` and `articles/` that the benchmarks do not hold back.
"""

import argparse
import random
from collections import Counter, defaultdict
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from zlib import crc32

import lightgbm
import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from tests.benchmarks.reading import labelled_pages
from vaultagent.sources.html import content, parsing
from vaultagent.sources.html.blocks import Block
from vaultagent.sources.html.selection import classifier, features
from vaultagent.sources.html.selection.classifier import Bags, Forest, Lexicon
from vaultagent.sources.html.selection.outline import Outline, words_in
from vaultagent.text.encoding import decode_page

FOLDS = 4
BOOSTING = {"objective": "binary", "lambda_l2": 200, "max_bin": 63, "feature_fraction": 0.25}
BOOSTING |= {"verbose": -1, "num_threads": 1, "force_col_wise": True, "seed": 0}
FIRST = {"num_iterations": 250, "max_depth": 6, "num_leaves": 40, "learning_rate": 0.1}
FIRST |= {"min_sum_hessian_in_leaf": 40, "extra_trees": True}
SECOND = {"num_iterations": 80, "max_depth": 4, "learning_rate": 0.07}
SECOND |= {"min_sum_hessian_in_leaf": 200}
# For each lexicon: on how many sites a word must be seen, and the inverse of the regularisation.
LEXICONS = {"names": (4, 0.01), "text": (12, 0.1)}


@dataclass(frozen=True)
class Sample:
    name: str
    site: str
    page: Outline
    table: np.ndarray
    bags: dict[str, Bags]
    labels: np.ndarray
    weights: np.ndarray
    is_original: bool

    @property
    def fold(self):
        return crc32(self.site.encode()) % FOLDS


def labels_of(page, labelled):
    """Whether each line is in the labelled text. A repeated line counts as often as it is there."""
    wanted = words_in(labelled)
    runs = set(zip(wanted, wanted[1:], wanted[2:], wanted[3:], strict=False))
    whole = Counter(tuple(words_in(line)) for line in labelled.split("\n"))
    stream = [word for words in page.words for word in words]
    covered = np.zeros(len(stream))
    for at in range(len(stream) - 3):
        if tuple(stream[at : at + 4]) in runs:
            covered[at : at + 4] = 1
    parts = np.split(covered, np.cumsum([len(words) for words in page.words])[:-1])
    shares = np.array([part.mean() if len(part) else 0 for part in parts])
    copies = defaultdict(list)
    for at, words in enumerate(map(tuple, page.words)):
        if words and (words in whole or shares[at] > 0.6):
            copies[words].append(at)
    nearby = np.convolve(shares, np.ones(9))[4:-4].round()
    labels = np.zeros(len(shares), dtype=bool)
    text = f" {' '.join(wanted)} "
    for words, places in copies.items():
        is_label = len(words) < 4 and words in whole
        times = whole[words] if is_label else max(1, text.count(f" {' '.join(words)} "))
        labels[sorted(places, key=lambda at: -nearby[at])[:times]] = True
    return labels


def weights_of(page, labels, worth):
    """Lines weigh by their words, and pages about the same whatever their length."""
    words = np.array([len(words) + 2 for words in page.words])
    weights = np.minimum(words / (words @ labels + 100), 0.05)
    weights[~labels] /= max(1, weights[~labels].sum() / 3)
    return weights * worth * 300


def make_small(root, wanted, chance):
    """Drop most of a page's furniture and some of its content, and often every name."""
    furniture = chance.choice((0.5, 0.8, 0.95))
    spare = set(wanted[chance.choice((2, 4, 6, 12, 1000)) :])
    wanted = set(wanted)
    pending = [root]
    while pending:
        block = pending.pop()
        children, block.children = block.children, []
        for child in children:
            held = wanted.intersection(child.leaves() if isinstance(child, Block) else [child])
            is_dropped = held <= spare if held else chance.random() < furniture
            block.children += [] if is_dropped else [child]
            pending += [child] if held and not is_dropped and isinstance(child, Block) else []
    if chance.random() < 0.6:
        for element in root.element.iter():
            element.attrib.clear()


def samples_of(labelled):
    """The page itself, and a small plain page made from it, since the sets have few of those."""
    tree = parsing.parse(decode_page(labelled.html, "", ""))
    if tree is None:
        return
    page, extracted = content.outline_of(tree, labelled.url)
    if not page.lines:
        return
    labels = labels_of(page, labelled.content)
    found = sum(len(words) for words, label in zip(page.words, labels, strict=True) if label)
    is_sound = found > 0.7 * len(words_in(labelled.content))  # the labelled text is on the page
    worth = (3 if labelled.type == "news" else 1) * (1 if is_sound else 0.1)

    def sample(page, labels, worth, is_original):
        bags = {"names": classifier.name_bags(page), "text": classifier.text_bags(page)}
        table, weights = features.of_lines(page, extracted), weights_of(page, labels, worth)
        site = labelled.site or labelled.name
        return Sample(labelled.name, site, page, table, bags, labels, weights, is_original)

    yield sample(page, labels, worth, is_original=True)
    if is_sound:
        chance = random.Random(labelled.name)
        wanted = [line for line, label in zip(page.lines, labels, strict=True) if label]
        make_small(page.blocks[0], wanted, chance)
        small, wanted = Outline(page.blocks[0]), set(wanted)
        made = sample(small, np.array([line in wanted for line in small.lines]), worth * 0.4, False)
        if chance.random() < 0.6:  # as if it were in a language that the lexicon does not know
            made = replace(made, bags=made.bags | {"text": Bags.of([()] * len(small.lines))})
        yield made


def word_matrix(sample, part, hashes):
    """For each line, its words, or the names of all the blocks around it."""
    bags, page = sample.bags[part], sample.page
    at = np.searchsorted(hashes, bags.hashes).clip(max=len(hashes) - 1)
    values = bags.shares * (hashes[at] == bags.hashes)
    matrix = sparse.csr_matrix((values, (bags.owners, at)), shape=(bags.count, len(hashes)))
    if part == "text":  # the last column takes up what a line's length alone says
        return sparse.hstack([matrix, np.log1p(page.sizes)[:, None] - 4])
    lines = np.concatenate(list(map(np.arange, page.start, page.end)))
    blocks = np.repeat(np.arange(bags.count), page.end - page.start)
    shape = (len(page.sizes), bags.count)
    return sparse.csr_matrix((np.ones(len(lines)), (lines, blocks)), shape=shape) @ matrix


def fit_lexicon(samples, part):
    samples = [sample for sample in samples if sample.is_original]
    fewest_sites, freedom = LEXICONS[part]
    seen = {(one.site, word) for one in samples for word in one.bags[part].hashes.tolist()}
    sites = Counter(word for _, word in seen)
    hashes = np.array(sorted(word for word in sites if sites[word] >= fewest_sites), np.uint32)
    matrix = sparse.vstack([word_matrix(sample, part, hashes) for sample in samples]).tocsr()
    labels = np.concatenate([sample.labels for sample in samples])
    weights = np.concatenate([sample.weights for sample in samples])
    model = LogisticRegression(C=freedom, max_iter=300)
    model.fit(matrix, labels, np.sqrt(weights) if part == "text" else weights)
    return Lexicon(hashes, model.coef_[0][: len(hashes)].astype(np.float16))


def fit_forest(samples, tables, settings):
    labels = np.concatenate([sample.labels for sample in samples])
    weights = np.concatenate([sample.weights for sample in samples])
    rows = lightgbm.Dataset(np.vstack(tables), labels, weight=weights)
    trees = lightgbm.train(BOOSTING | settings, rows).dump_model()["tree_info"]
    forks = 2 ** settings["max_depth"] - 1
    columns = np.zeros((len(trees), forks), np.uint8)
    thresholds = np.zeros((len(trees), forks), np.float32)
    leaves = np.zeros((len(trees), forks + 1), np.float16)
    for number, tree in enumerate(trees):
        pending = [(tree["tree_structure"], 0)]
        while pending:
            node, at = pending.pop()
            if at >= forks:
                leaves[number, at - forks] = node["leaf_value"]
                continue
            # A leaf above the last level becomes a fork with that leaf on both sides.
            columns[number, at] = node.get("split_feature", 0)
            thresholds[number, at] = node.get("threshold", 0)
            pending.append((node.get("left_child", node), 2 * at + 1))
            pending.append((node.get("right_child", node), 2 * at + 2))
    return Forest(columns, thresholds, leaves)


def held_out(samples, inputs, fit, apply):
    """Each sample's result from a model that never saw its site, for the next stage to learn on."""
    results = [None] * len(samples)
    for fold in range(FOLDS):
        others = [at for at, sample in enumerate(samples) if sample.fold != fold]
        model = fit([samples[at] for at in others], [inputs[at] for at in others])
        for at, sample in enumerate(samples):
            if sample.fold == fold:
                results[at] = apply(model, sample, inputs[at])
    return results


def fit_lexicons(samples, _=None):
    return {part: fit_lexicon(samples, part) for part in LEXICONS}


def first_table(lexicons, sample, table):
    names, text = (lexicons[part].scores(sample.bags[part]) for part in LEXICONS)
    return np.hstack([table, features.of_words(sample.page, names, text)])


def second_table(forest, sample, table):
    return features.of_first_pass(sample.page, forest.chances(table))


def fit_first(samples, tables):
    return fit_forest(samples, tables, FIRST)


def train(samples):
    firsts = held_out(samples, [sample.table for sample in samples], fit_lexicons, first_table)
    seconds = held_out(samples, firsts, fit_first, second_table)
    parts = fit_lexicons(samples)
    parts |= {"first": fit_first(samples, firsts), "second": fit_forest(samples, seconds, SECOND)}
    return {f"{name}_{key}": one for name in parts for key, one in asdict(parts[name]).items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("--data", type=Path, required=True)
    data = parser.parse_args().data
    pages = [*labelled_pages.web(data), *labelled_pages.articles(data)]
    samples = [sample for page in pages if not page.is_held_back for sample in samples_of(page)]
    np.savez_compressed(classifier.MODEL, **train(samples))
    print(f"{classifier.MODEL}: {classifier.MODEL.stat().st_size} bytes, {len(samples)} samples")


if __name__ == "__main__":
    main()
