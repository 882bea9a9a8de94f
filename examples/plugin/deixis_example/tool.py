from pydantic import PositiveInt

from deixis.tools import Call, Tool


class Delivery(Tool):
    """Say how long an item takes to be delivered."""

    triggers = ("deliver", "ship", "arrive")

    days: PositiveInt = 3

    def run(self, call: Call) -> str:
        items = " and ".join(referent.description for referent in call.referents)
        return f"We deliver the {items} within {self.days} days."
