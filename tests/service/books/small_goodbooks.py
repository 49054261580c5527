"""A small archive in the form of goodbooks-10k."""

import io
import zipfile

TAGS = ["to-read", "mystery", "thriller", "nonfiction", "fantasy", "espionage", "police-procedural", "detective"]
# title, author, and the counts of TAGS
BOOKS = [
    ("Spy Story", "A Writer", [9000, 100, 900, 0, 0, 300, 0, 0]),
    ("Beat Story", "Agatha Christie", [9000, 900, 0, 0, 0, 0, 90, 200]),
    ("A Sequel (Hercule Poirot, #50)", "Agatha Christie", [9000, 900, 50, 0, 0, 2, 0, 0]),
    ("Chase Story", "B Writer", [9000, 100, 900, 0, -1, 0, 0, 0]),
    ("True Story", "C Writer", [9000, 900, 0, 300, 0, 0, 0, 0]),
    ("Dragon Story", "D Writer", [9000, 400, 0, 0, 900, 0, 0, 0]),
]


def archive(files, folder=""):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as zipped:
        for name, content in files.items():
            zipped.writestr(folder + name, content)
            zipped.writestr(f"{folder}samples/{name}", content[:40])
    return packed.getvalue()


def small_files(ids="book_id,goodreads_book_id"):
    numbered = list(enumerate(BOOKS, 1))
    lines = {
        "books.csv": [f"{ids},best_book_id,title,authors"]
        + [f'{id},{7 - id},{7 - id},"{title}",{author}' for id, (title, author, _) in numbered],
        "tags.csv": ["tag_id,tag_name"] + [f"{id},{name}" for id, name in enumerate(TAGS)],
        "book_tags.csv": ["goodreads_book_id,tag_id,count"]
        + [f"{7 - id},{tag},{count}" for id, book in numbered for tag, count in enumerate(book[2]) if count],
        "ratings.csv": ["user_id,book_id,rating"] + [f"{user},{id},4" for user in (1, 2) for id, _ in numbered],
    }
    return {name: "\n".join(rows) + "\n" for name, rows in lines.items()}
