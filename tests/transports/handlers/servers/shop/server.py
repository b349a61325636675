from .prices import PRICE

tools = {"price": lambda: PRICE}
