"""What `cmake --install` gives, after it was moved."""

import subprocess

import pytest

import earmark
from harness import BUILD, ROOT, Server, run


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved here")


@pytest.fixture
def server(tree, tmp_path):
    with Server(tmp_path / "server", programs=tree / "bin") as server:
        yield server


def test_the_programs_use_the_trees_own_models_and_libraries(tree, server, recordings):
    command = [tree / "bin/earmark", "--server", server.address]
    run(*command, "health")
    run(*command, "enroll", "someone", recordings[0])
    run(*command, "verify", "someone", recordings[0])
    assert subprocess.call([*command, "verify", "someone", recordings[1]]) == 1
    assert b"wideband" in run(tree / "bin/earmark-model", "info")
    assert str(tree / "share/earmark/models") in [line.get("models") for line in server.log()]
    for program in (tree / "bin").iterdir():
        assert f"libstdc++.so.6 => {tree}" in run("ldd", program, text=True)


def test_find_package_gives_the_client(tree, server, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 4.4)
        project(Application C CXX)
        find_package(Earmark 0.1 REQUIRED)
        add_executable(application main.cc)
        target_link_libraries(application PRIVATE earmark::client)
    """)
    (tmp_path / "main.cc").write_text("""
        #include <cstdio>
        #include <earmark/client.h>
        int main(int, char** argv) {
          const earmark::client::Client client({.server = argv[1]});
          std::puts(client.GetServerInfo()->version().c_str());
        }
    """)
    run("cmake", "-S", ".", "-B", "out", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={tree}", cwd=tmp_path)
    run("cmake", "--build", tmp_path / "out")
    version = run(tmp_path / "out/application", server.address, text=True).strip()
    assert version == earmark.Client(server.address).get_server_info().version
    for file in ("client/python/pyproject.toml", "deploy/helm/earmark/Chart.yaml"):
        assert version in (ROOT / file).read_text()
