"""From strings to a Gram matrix, against CountVectorizer and linear_kernel."""

import statistics
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics.pairwise import linear_kernel

import rational_kernels as rk
from benchmarks.harness import compare, data, measure, report
from wfst import ANY, EPSILON, SAME, Fst, Mark


def strings(path):
    # CountVectorizer collapses runs of white space, so both sides get text with none.
    return [" ".join(text.split()) for text in rk.read_dataset(data(path)).inputs]


def counts_gram(texts, **options):
    return linear_kernel(
        CountVectorizer(lowercase=False, dtype=float, **options).fit_transform(texts)
    )


def against_counts(name, kernel, texts, **options):
    return compare(
        name,
        lambda: kernel.gram(texts),
        lambda: counts_gram(texts, **options),
        np.testing.assert_array_equal,
        peer_name="scikit-learn",
        repeats=5,
    )


def against_ourselves(name, ours, theirs, peer_name):
    compare(name, ours, theirs, np.testing.assert_array_equal, peer_name=peer_name, repeats=7)


def fill(size, threads):
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(lambda part: part.fill(1), np.array_split(np.zeros((size, size)), 50)))


def main():
    sms = strings("text/SMSSpamCollection")
    cases = [
        ("EP300", strings("dna/EP300.train.fasta"), 6),
        ("SCOP 1.1", strings("protein/1.1.train.fasta"), 3),
        ("SMS", sms, 2),
        ("SMS", sms, 4),
    ]
    ratios = []
    for name, texts, n in cases:
        title = f"{name} {n}-grams ({8 * len(texts) ** 2 / 1e6:.0f} MB matrix)"
        ratios.append(
            against_counts(title, rk.NGram(n), texts, analyzer="char", ngram_range=(n, n))
        )
    print(f"{'geometric mean':44} {statistics.geometric_mean(ratios):7.2f}x")

    skips = [(0, 0, ANY, EPSILON), (1, 1, ANY, EPSILON)]
    typed = rk.RationalKernel(
        Fst.from_arcs([*skips, (0, 2, SAME, SAME), (2, 1, SAME, SAME)], finals=[1])
    )
    against_ourselves(
        "SMS, a bigram T typed in",
        lambda: typed.gram(sms),
        lambda: rk.NGram(2).gram(sms),
        "NGram(2)",
    )

    # In no catalogue: a word's first letter, with the letter after the next.
    steps = [
        (0, 2, " ", Mark("word")),
        (2, 3, SAME, SAME),
        (3, 4, ANY, EPSILON),
        (4, 1, SAME, SAME),
    ]
    against_counts(
        "SMS, a T in no catalogue",
        rk.RationalKernel(Fst.from_arcs([*skips, *steps], finals=[1])),
        sms,
        analyzer=lambda t: [t[i + 1] + t[i + 3] for i in range(len(t) - 3) if t[i] == " "],
    )

    texts, kernel = strings("text/banking77/train.csv"), rk.NGram((1, 4))
    np.testing.assert_array_equal(kernel.gram(texts, n_jobs=2), kernel.gram(texts))
    two, one = (measure(lambda n=n: kernel.gram(texts, n_jobs=n), repeats=5) for n in (2, 1))
    report("Banking77 1-4-grams, two threads", two, one, peer_name="one thread")
    two, one = (measure(lambda n=n: fill(len(texts), n), repeats=5) for n in (2, 1))
    report("  merely filling that matrix, two threads", two, one, peer_name="one thread")


if __name__ == "__main__":
    main()
