"""simulate.py EXPONENT FINDINGS SEED: crashes whose distinct signatures grow as that power."""

import random
import sys

exponent, findings, seed = float(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
random.seed(seed)
for _ in range(findings):
    # Bugs whose chances fall as rank ** (-1 / exponent) turn up as findings ** exponent.
    # Splitting each into equal parts makes more bugs, and leaves the exponent as it is.
    rank = int(random.paretovariate(1 / exponent - 1))
    part = random.randrange(8 if exponent < 0.5 else 1)
    print(f'{{"verdict":"crash","run":{{"signature":"bug {rank}.{part}"}}}}')
