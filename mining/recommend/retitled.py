"""The crime novels that have had another English title, as a rule one in Britain and one in America."""

from mining.recommend import names

# Model-labelled: the author's surname, and then the titles of one novel.
_TITLES = (
    ("Christie", "And Then There Were None", "Ten Little Indians"),
    ("Christie", "Murder on the Orient Express", "Murder in the Calais Coach"),
    ("Christie", "4.50 from Paddington", "What Mrs. McGillicuddy Saw!"),
    ("Christie", "Five Little Pigs", "Murder in Retrospect"),
    ("Christie", "Lord Edgware Dies", "Thirteen at Dinner"),
    ("Christie", "Hercule Poirot's Christmas", "Murder for Christmas", "A Holiday for Murder"),
    ("Christie", "Dumb Witness", "Poirot Loses a Client"),
    ("Christie", "Three Act Tragedy", "Murder in Three Acts"),
    ("Christie", "Death in the Clouds", "Death in the Air"),
    ("Christie", "After the Funeral", "Funerals Are Fatal"),
    ("Christie", "The Thirteen Problems", "The Tuesday Club Murders"),
    ("Christie", "They Do It with Mirrors", "Murder with Mirrors"),
    ("Christie", "Sparkling Cyanide", "Remembered Death"),
    ("Christie", "Why Didn't They Ask Evans?", "The Boomerang Clue"),
    ("Ambler", "The Mask of Dimitrios", "A Coffin for Dimitrios"),
    ("Buchan", "The Thirty-Nine Steps", "The 39 Steps"),
    ("Carr", "The Hollow Man", "The Three Coffins"),
    ("Doyle", "The Sign of Four", "The Sign of the Four"),
    ("Høeg", "Miss Smilla's Feeling for Snow", "Smilla's Sense of Snow"),
    ("Indriðason", "Jar City", "Tainted Blood"),
    ("Adler-Olsen", "The Keeper of Lost Causes", "Mercy"),
    ("Adler-Olsen", "The Absent One", "Disgrace"),
    ("Adler-Olsen", "A Conspiracy of Faith", "Redemption"),
    ("Adler-Olsen", "The Purity of Vengeance", "Guilt"),
    ("Child", "Running Blind", "The Visitor"),
    ("Penny", "A Fatal Grace", "Dead Cold"),
    ("Penny", "A Rule Against Murder", "The Murder Stone"),
)
_BY_KEY = {(names.surname(author), names.title_key(title)): own for author, *own in _TITLES for title in own}


def other_english_titles(surname: str, title_key: str) -> list[str]:
    return [title for title in _BY_KEY.get((surname, title_key), ()) if names.title_key(title) != title_key]
