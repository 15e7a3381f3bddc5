subdir('perfq')
subdir('wrap')
