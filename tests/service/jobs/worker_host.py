"""`lockedroom worker`, knowing the chores too."""

from service.cli import main
from tests.service.jobs import chores

if __name__ == "__main__":
    chores.register()
    main(["worker"])
