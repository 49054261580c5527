import pytest


@pytest.fixture
def new_key(command):
    def create(name, scope="write", *options):
        result = command("keys", "create", name, "--scope", scope, *options)
        assert result.exit_code == 0, result.stderr
        return result.stdout.removesuffix("\n")

    return create
