"""The shop's tools inside LangChain's own agent.

python examples/shop_agent.py anthropic:claude-sonnet-5-6 "How much is the jacket?"
"""

import sys
from pathlib import Path

from langchain.agents import create_agent

import deixis

RULES = "Answer from the tools. If one asks a question, put that question to the shopper."


def shop_agent(model):
    """`model` is a LangChain chat model, or its name."""
    shop = deixis.chat("shopping", catalogue=Path(__file__).with_name("items.csv"))
    return create_agent(model, shop.tools(), system_prompt=RULES)


if __name__ == "__main__":
    print(shop_agent(sys.argv[1]).invoke({"messages": sys.argv[2]})["messages"][-1].text)
