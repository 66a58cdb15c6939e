"""What differs between the databases that a tool can be exported to."""

from povspec.export.databases.mysql import MySQL
from povspec.export.databases.postgresql import PostgreSQL
from povspec.export.databases.sqlite import SQLite
from povspec.export.databases.standard import Database

DATABASES = {
    "sqlite": SQLite(),
    "duckdb": Database(),
    "postgresql": PostgreSQL(),
    "postgres": PostgreSQL(),
    "mysql": MySQL(),
    "mariadb": MySQL(),
}
