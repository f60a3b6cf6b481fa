"""CSV texts for the tests of the import summary."""

PETS = (
    "name,mass,height,age,coat,class\nAl,4 kg,25,3,short,cat\nBo,5 kg,,7,long,cat\n"
    "Cy,20 kg,55,2,short,dog\nDi,30 kg,60,9,long,dog\nEd,25 kg,58,4,long,dog\n"
)
TWO_LABELS = "colour,x,y,shape\n" + "".join(
    f"{'ab'[index % 7 > 3]},{index % 7}.5,{index % 11}.5,{'uv'[index % 11 > 5]}\n"
    for index in range(40)
)
ONE_CLASS = "x,y,class\n1,2,a\n2,1,a\n8,9,a\n9,9,a\n"
