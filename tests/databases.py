"""Runs an exported query on a frame, in each database. The frame's table is called `my "table"`."""

import os
import sqlite3
import uuid
from contextlib import closing, contextmanager

import duckdb
import pandas as pd
import psycopg
import pymysql

from support import need

TABLE = 'my "table"'


def _rows(data):
    return data.astype(object).where(data.notna(), None).to_numpy().tolist()


def _fetched(cursor):
    return pd.DataFrame(list(cursor.fetchall()), columns=[own[0] for own in cursor.description])


def sqlite(data, query):
    with closing(sqlite3.connect(":memory:")) as base:
        data.to_sql(TABLE, base)
        return pd.read_sql(query, base)


def duck(data, query):
    with duckdb.connect() as base:
        base.register(TABLE, data)
        return base.execute(query).df()


@contextmanager
def postgresql_cursor(**settings):
    address = need(os.environ.get("POVSPEC_TEST_POSTGRES"), "a server in POVSPEC_TEST_POSTGRES")
    with psycopg.connect(address, **settings) as base, base.cursor() as cursor:
        yield cursor


def postgresql(data, query, **settings):
    kinds = ", ".join(
        f'"{n}" {"float8" if own.dtype.kind in "if" else "text"}' for n, own in data.items()
    )
    with postgresql_cursor(**settings) as cursor:
        cursor.execute(f'CREATE TEMPORARY TABLE "my ""table""" ({kinds})')
        with cursor.copy('COPY "my ""table""" FROM STDIN') as copy:
            for row in _rows(data):
                copy.write_row(row)
        return _fetched(cursor.execute(query))


def mariadb(data, query, mode="TRADITIONAL", charset="utf8mb4"):
    """The scores are stored, since strict mode then makes an error of any warning.

    The socket may also be a MySQL server's.
    """
    socket = need(os.environ.get("POVSPEC_TEST_MARIADB"), "a socket in POVSPEC_TEST_MARIADB")
    kinds = ", ".join(
        f"`{n}` {'double' if own.dtype.kind in 'if' else 'text'}" for n, own in data.items()
    )
    name = f"povspec_{uuid.uuid4().hex}"
    with pymysql.connect(unix_socket=socket, user="root") as base, base.cursor() as cursor:
        cursor.execute(f"CREATE DATABASE {name} CHARACTER SET {charset}")
        try:
            base.select_db(name)
            cursor.execute(f"CREATE TABLE `{TABLE}` ({kinds})")
            places = ", ".join(["%s"] * data.shape[1])
            cursor.executemany(f"INSERT INTO `{TABLE}` VALUES ({places})", _rows(data))
            cursor.execute(f"SET sql_mode = '{mode}'")
            cursor.execute(f"CREATE TABLE scores AS {query}")
            cursor.execute("SELECT * FROM scores")
            return _fetched(cursor)
        finally:
            cursor.execute(f"DROP DATABASE {name}")


ENGINES = {"sqlite": sqlite, "duckdb": duck, "postgresql": postgresql, "mariadb": mariadb}
