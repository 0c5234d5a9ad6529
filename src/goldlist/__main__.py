"""The program's entry. It imports nothing slow before it has taken charge of Ctrl-C."""

import signal


def main() -> None:
    early: list[int] = []
    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:
        signal.signal(signal.SIGINT, lambda number, _: early.append(number))
    from goldlist.cli import app
    from goldlist.cli.process import run

    run(app, early)


if __name__ == "__main__":
    main()
