"""What may stand beside the number in an amount."""

SIGNS = "$€£¥₹₩₽₺₪"
# The most traded ones. Any other word leaves a doubt, since it may be a factor, as in `1.5 MIL`.
CODES = frozenset(
    "USD EUR JPY GBP CNY AUD CAD CHF HKD SGD SEK KRW NOK NZD INR MXN TWD ZAR BRL DKK PLN".split()
)
