# `spack -e . install` builds this checkout. For a GPU, change the spec to, for example,
# `samesum@main +cuda cuda_arch=90` or `samesum@main +rocm amdgpu_target=gfx90a`.
spack:
  repos:
    samesum: spack_repo/samesum
  specs:
    - samesum@main +openmp
  develop:
    samesum:
      spec: samesum@main
      path: .
  concretizer:
    unify: true
  view: true
