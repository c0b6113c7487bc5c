!mod$ v1 sum:4e26551e394120f5
module statements
type::pair
integer(4)::left=1_4
integer(4)::right=2_4
end type
contains
subroutine write_all(unit,grid)
integer(4),intent(in)::unit
real(8),intent(in)::grid(:,:)
end
function content(unit) result(bytes)
integer(4),intent(in)::unit
character(:,1),allocatable::bytes
end
end
