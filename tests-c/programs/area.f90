! A program on libCEED's Fortran interface, which knows nothing of ferroceed. Usage: area RESOURCE
! It sums a mass matrix over a strip of trapezoids, which gives the strip's area.
program area
  implicit none
  include 'ceed/fortran.h'
  integer, parameter :: cells = 7, nodes = 2*(cells + 1), q = 3, points = cells*q*q
  integer :: ceed, mesh, space, at_points, mesh_basis, basis, qfunction, setup, mass, x, q_data, u, v, err, i
  integer :: offsets(4, cells)
  integer(8) :: offset = 0
  real(8) :: coordinates(2, 0:cells, 2), found, exact
  character(256) :: resource

  ! Between the lines y = 0 and y = 1 + x, for x from 0 to 1.
  do i = 0, cells
    coordinates(:, i, 1) = (real(i, 8)/cells)**2
    coordinates(:, i, 2) = [0d0, 1 + coordinates(1, i, 1)]
  end do
  exact = 1.5d0
  offsets = reshape([([0, 2, 1, 3] + 2*i, i=0, cells - 1)], shape(offsets))

  call get_command_argument(1, resource)
  call ceedinit(trim(resource)//char(0), ceed, err)
  call ceedelemrestrictioncreate(ceed, cells, 4, 2, nodes, 2*nodes, ceed_mem_host, ceed_copy_values, offsets, mesh, err)
  call ceedelemrestrictioncreate(ceed, cells, 4, 1, 1, nodes, ceed_mem_host, ceed_copy_values, offsets, space, err)
  call ceedelemrestrictioncreatestrided(ceed, cells, q*q, 1, points, [1, q*q, q*q], at_points, err)
  call ceedbasiscreatetensorh1lagrange(ceed, 2, 2, 2, q, ceed_gauss, mesh_basis, err)
  call ceedbasiscreatetensorh1lagrange(ceed, 2, 1, 2, q, ceed_gauss, basis, err)
  call ceedvectorcreate(ceed, 2*nodes, x, err)
  call ceedvectorsetarray(x, ceed_mem_host, ceed_copy_values, coordinates, offset, err)
  call ceedvectorcreate(ceed, points, q_data, err)

  call ceedqfunctioncreateinteriorbyname(ceed, 'Mass2DBuild', qfunction, err)
  call ceedoperatorcreate(ceed, qfunction, ceed_qfunction_none, ceed_qfunction_none, setup, err)
  call ceedoperatorsetfield(setup, 'dx', mesh, mesh_basis, ceed_vector_active, err)
  call ceedoperatorsetfield(setup, 'weights', ceed_elemrestriction_none, mesh_basis, ceed_vector_none, err)
  call ceedoperatorsetfield(setup, 'qdata', at_points, ceed_basis_none, ceed_vector_active, err)
  call ceedoperatorapply(setup, x, q_data, ceed_request_immediate, err)

  call ceedqfunctioncreateinteriorbyname(ceed, 'MassApply', qfunction, err)
  call ceedoperatorcreate(ceed, qfunction, ceed_qfunction_none, ceed_qfunction_none, mass, err)
  call ceedoperatorsetfield(mass, 'u', space, basis, ceed_vector_active, err)
  call ceedoperatorsetfield(mass, 'qdata', at_points, ceed_basis_none, q_data, err)
  call ceedoperatorsetfield(mass, 'v', space, basis, ceed_vector_active, err)
  call ceedvectorcreate(ceed, nodes, u, err)
  call ceedvectorcreate(ceed, nodes, v, err)
  call ceedvectorsetvalue(u, 1d0, err)
  call ceedoperatorapply(mass, u, v, ceed_request_immediate, err)
  call ceedvectornorm(v, ceed_norm_1, found, err)

  if (.not. abs(found - exact) < 1d-14) error stop 'The result is WRONG.'
  print '(a)', 'The result is right.'
end program area
