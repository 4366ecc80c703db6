from pathlib import Path

from spack.package import conflicts, depends_on, extends, license, requires, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage
from spack_repo.builtin.build_systems.rocm import ROCmPackage


class Samesum(CMakePackage, CudaPackage, ROCmPackage):
    """Sums, dot products and matrix products with the same bits everywhere."""

    # The checkout that holds this recipe. spack.yaml builds it in place, through `develop`.
    git = Path(__file__).resolve().parents[4].as_uri()

    license("BSD-3-Clause")

    version("main", branch="main")

    variant("openmp", default=True, description="Build the OpenMP back end")
    variant("c", default=True, description="Build the C interface")
    variant("fortran", default=False, description="Build the Fortran module")
    variant("python", default=False, description="Build the Python package")
    variant("preload", default=True, description="Build the BLAS for LD_PRELOAD")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("cmake@3.22:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("random123", type="build")
    depends_on("cli11@2.1:")
    depends_on("fmt@9:")
    depends_on("hdf5@1.10.7: +mpi")
    depends_on("libzip")
    depends_on("liblzf")
    depends_on("matio@1.5.17: +hdf5 +zlib")
    depends_on("zlib-api")
    depends_on("mpi")
    depends_on("yaml-cpp@0.7:")

    extends("python", when="+python")
    depends_on("python@3.10:", type=("build", "link", "run"), when="+python")
    depends_on("py-pybind11@2.12:", type=("build", "link"), when="+python")
    depends_on("py-numpy@1.23:", type=("build", "run"), when="+python")

    depends_on("kokkos@4.2: +serial cxxstd=20")
    depends_on("kokkos +openmp", when="+openmp")
    depends_on("kokkos ~cuda", when="~cuda")
    depends_on("kokkos ~rocm", when="~rocm")
    depends_on("kokkos +wrapper", when="+cuda %gcc")
    requires("^kokkos +cuda_lambda", when="+cuda ^kokkos@:4")
    for arch in CudaPackage.cuda_arch_values:
        depends_on(f"kokkos +cuda cuda_arch={arch}", when=f"+cuda cuda_arch={arch}")
    for target in ROCmPackage.amdgpu_targets:
        depends_on(f"kokkos +rocm amdgpu_target={target}", when=f"+rocm amdgpu_target={target}")

    depends_on("kokkos-kernels +blas")
    # Without threads, which is Spack's default, the vendor's baseline would run on one core.
    depends_on("openblas threads=openmp", when="+openmp ^[virtuals=blas] openblas")
    depends_on("kokkos-kernels +cuda +cublas", when="+cuda")
    depends_on("kokkos-kernels +rocblas", when="+rocm")

    conflicts("+cuda", when="+rocm")
    conflicts("+cuda", when="cuda_arch=none", msg="give cuda_arch, such as cuda_arch=90")
    conflicts("+rocm", when="amdgpu_target=none", msg="give amdgpu_target, such as gfx90a")

    # The annotation is quoted because Spack runs on Python 3.6.
    def cmake_args(self) -> "list[str]":
        arguments = [
            self.define("SAMESUM_NATIVE", False),
            self.define_from_variant("SAMESUM_C", "c"),
            self.define_from_variant("SAMESUM_FORTRAN", "fortran"),
            self.define_from_variant("SAMESUM_PYTHON_PACKAGE", "python"),
            self.define_from_variant("SAMESUM_PRELOAD", "preload"),
        ]
        if self.spec.satisfies("+rocm"):
            arguments.append(self.define("CMAKE_CXX_COMPILER", self.spec["hip"].hipcc))
        elif self.spec.satisfies("^kokkos +wrapper"):
            arguments.append(self.define("CMAKE_CXX_COMPILER", self["kokkos"].kokkos_cxx))
        return arguments
